"""Language-model search for syntactic machine translation."""

import importlib as _importlib
import typing as _typing

from lmsearch._util import pickles as _pickles

if _typing.TYPE_CHECKING:
    from lmsearch._api import *  # noqa: F403
else:
    # The names are imported at the first use of any, so that a command loads only what it needs.

    def __getattr__(name: str) -> object:
        _import_names()
        if name not in globals():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        _import_names()
        return list(globals())


def _import_names() -> None:
    api = _importlib.import_module("lmsearch._api")
    for name in ["__all__", *api.__all__]:
        globals().setdefault(name, getattr(api, name))


_pickles.keep_former_names()
