"""Where a model's answers come from: its own store, or a user's backend."""

from dataclasses import dataclass
from typing import Any, Protocol

from lmsearch._fast.lm import Store
from lmsearch.lm.pickling import recipe_for


class ModelSource(Protocol):
    @property
    def is_fixed(self) -> bool:
        """Whether its answers never change, so that what is worked out from them can be kept."""

    def open(self) -> Store:
        """The store for one search or query."""

    def pickled(self) -> tuple[Any, str | None]:
        """The state of a model's pickle, which `unpickled` reads."""


@dataclass(frozen=True)
class OwnStore:
    store: Store
    mapped_path: str | None
    is_fixed = True

    def open(self) -> Store:
        return self.store

    def pickled(self) -> tuple[Any, str | None]:
        return recipe_for(self.store, self.mapped_path), self.mapped_path


def unpickled(source: Any, mapped_path: str | None) -> ModelSource:
    """`source` is a function and the arguments that make a store, or else a source itself."""
    if isinstance(source, tuple):
        make_store, arguments = source
        source = OwnStore(make_store(*arguments), mapped_path)
    restored: ModelSource = source
    return restored
