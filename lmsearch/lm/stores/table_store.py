"""What a kind of store must supply, to be listed and saved."""

from collections.abc import Iterable
from typing import Any, ClassVar

from lmsearch._fast.lm import Store, Vocabulary
from lmsearch.errors import InputError
from lmsearch.lm.ngrams import Indices
from lmsearch.lm.scratch import Scratch

NO_WORDS = (
    "this KenLM binary was saved without its words (build_binary -v), so it scores and searches, "
    "but cannot list words, be mixed or be converted; build it again from its ARPA file"
)


class FileStore(Store):
    """A store that a file can hold.

    A subclass also derives from the compiled class that looks its n-grams up.
    """

    kind: ClassVar[str]  # Its name in options and in files.

    def check_listable(self) -> None:
        """Says why `list_level` cannot work, if that is so."""

    def list_level(self, length: int, scratch: Scratch) -> tuple[Indices, Indices]:
        """The suffix's handle and the first word of each n-gram of a length above 1."""
        raise NotImplementedError


class TableStore(FileStore):
    """A store of our own, which keeps a dataclass of arrays for each length of n-gram."""

    version: ClassVar[int]  # Of the `.lms` files that hold it.
    table_class: ClassVar[type]
    tables: tuple[Any, ...]

    def __init__(self, vocabulary: Vocabulary, tables: Iterable[Any]) -> None:
        """The compiled class has taken the arguments by now."""


def file_store(store: Store) -> FileStore:
    if not isinstance(store, FileStore):
        raise InputError("a model over a backend cannot be listed, merged, pruned or saved")
    return store


def with_words(store: Store) -> Store:
    store.check_file()
    if store.vocabulary is not None:
        return store
    if isinstance(store, FileStore):
        raise InputError(NO_WORDS)
    raise InputError("this needs the model's words: give the backend a `vocabulary`")
