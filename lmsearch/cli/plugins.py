"""A user's own class, named on the command line as MODULE:CLASS."""

import inspect
import os
import pkgutil
import re
import sys
from typing import Any

from lmsearch.errors import InputError

FORM = "MODULE:CLASS[:ARGUMENT]"

_PLUGIN = re.compile(r"((?!\d)\w+(?:\.\w+)*:(?!\d)\w+)(?::(.*))?", re.DOTALL)


def is_plugin(text: str) -> bool:
    return _PLUGIN.fullmatch(text) is not None and not os.path.exists(text)


def find_class(name: str, what: str) -> Any:
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())  # Last, so that a stray file hides no installed module.
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"cannot load the {what} {name}: {error}") from None


def takes(make: Any, *arguments: object, **named: object) -> bool:
    try:
        inspect.signature(make).bind(*arguments, **named)
    except TypeError:
        return False
    except ValueError:  # A compiled function need not have a signature.
        return True
    return True


def make_plugin(text: str, what: str, **options: object) -> Any:
    """Calls the class, with the argument if there is one, and with `options` if it takes them."""
    found = _PLUGIN.fullmatch(text)
    if found is None:
        raise InputError(f"expected the {what} as {FORM}, not {text!r}")
    make, arguments = find_class(found[1], what), [found[2]] if found[2] is not None else []
    if not takes(make, *arguments):
        given = "one argument" if arguments else "no argument"
        raise InputError(f"{found[1]} must be a class or a function that takes {given}")
    return make(*arguments, **(options if takes(make, *arguments, **options) else {}))
