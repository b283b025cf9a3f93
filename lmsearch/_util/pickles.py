"""Keeps pickles opening from one release to the next."""

import pkgutil
import sys
from collections.abc import Mapping
from types import ModuleType
from typing import Any

from lmsearch.errors import InputError

# Released pickles name these classes by a module that they have since left.
MOVED = {
    "lmsearch._fast.text": {"Marker": "lmsearch._fast.core:Marker"},
    "lmsearch._fast.vocabulary": {"Vocabulary": "lmsearch._fast.lm:Vocabulary"},
    "lmsearch.lm.causal": {"_reopen": "lmsearch.lm.neural.adapter:_reopen"},
    "lmsearch.parser.gap_network": {"GapNetwork": "lmsearch.parser.split_network:SplitNetwork"},
}


class _FormerModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name not in MOVED[self.__name__]:
            raise AttributeError(name)
        return pkgutil.resolve_name(MOVED[self.__name__][name])


def keep_former_names() -> None:
    sys.modules.update({name: _FormerModule(name) for name in MOVED})


def check_version(state: Mapping[str, Any], latest: int, what: str) -> None:
    if state["version"] > latest:
        raise InputError(
            f"this pickled {what} has version {state['version']}, but this release reads up to "
            f"{latest}; upgrade lmsearch"
        )
