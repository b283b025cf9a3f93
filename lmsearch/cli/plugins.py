"""A user's own class, named on the command line as MODULE:CLASS."""

import inspect
import os
import pkgutil
import re
import sys
from typing import Any

from lmsearch.errors import InputError
from lmsearch.lm.model import LanguageModel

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
    """Calls the class with any argument, and with `options`. It need not take a device."""
    found = _PLUGIN.fullmatch(text)
    if found is None:
        raise InputError(f"expected the {what} as {FORM}, not {text!r}")
    make, arguments = find_class(found[1], what), [found[2]] if found[2] is not None else []
    needed = {name: options.pop(name) for name in list(options) if name != "device"}
    if not takes(make, *arguments, **needed):
        given = " and ".join(["one argument" if arguments else "no argument", *needed])
        raise InputError(f"{found[1]} must be a class or a function that takes {given}")
    return make(
        *arguments, **needed, **options if takes(make, *arguments, **needed, **options) else {}
    )


def open_backend(text: str, device: str | None, **options: object) -> LanguageModel:
    made = make_plugin(text, "backend", **options, **({"device": device} if device else {}))
    try:
        return made if isinstance(made, LanguageModel) else LanguageModel(made)
    except TypeError as error:
        raise InputError(f"{text}: {error}") from None


def takes_source(text: str, what: str) -> bool:
    """Whether it is to be made for each input, since it has a parameter named `source`."""
    found = _PLUGIN.fullmatch(text)
    try:
        names = list(inspect.signature(find_class(found[1], what)).parameters) if found else []
    except (TypeError, ValueError):
        return False
    return "source" in names[bool(found and found[2] is not None) :]
