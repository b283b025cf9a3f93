"""Imports what only an extra installs."""

import importlib
from types import ModuleType

from lmsearch.errors import MissingExtraError


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"this needs {error.name or module}; install it with: pip install 'lmsearch[{extra}]'"
        ) from None
