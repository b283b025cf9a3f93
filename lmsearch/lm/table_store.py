"""What a kind of store must supply, to be built, listed and saved."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar

from lmsearch._fast.lm import Store, Vocabulary
from lmsearch.errors import InputError
from lmsearch.lm.ngrams import Indices, Ngrams
from lmsearch.lm.rest import Values


class TableStore(Store):
    """A store that keeps a table of arrays for each length of n-gram.

    A subclass also derives from the compiled class that looks n-grams up in those tables.
    """

    kind: ClassVar[str]  # Its name in options and in files.
    table_class: ClassVar[type]
    table_fields: ClassVar[tuple[str, ...]]  # What an `.lms` file holds of a table.
    tables: tuple[Any, ...]

    def __init__(self, vocabulary: Vocabulary, tables: Iterable[Any]) -> None:
        """The compiled class has taken the arguments by now."""

    @classmethod
    @abstractmethod
    def build(cls, ngrams: Ngrams, values: list[Values]) -> "TableStore": ...

    @abstractmethod
    def list_level(self, length: int) -> tuple[Indices, Indices]:
        """The suffix's handle and the first word of each n-gram of a length above 1."""


def with_tables(store: Store) -> TableStore:
    if not isinstance(store, TableStore):
        raise InputError("a model over a backend cannot be listed, merged or saved")
    return store
