"""The Python side of the C interface. `lms_import` in `include/lmsearch.h` calls `table_for`."""

from pathlib import Path
from types import SimpleNamespace

from lmsearch._fast.lm import FIRST_PLAIN_WORD, Store, Vocabulary
from lmsearch._fast.search import C_VERSION, CompiledLookup, CompiledStore, c_table
from lmsearch._util.tokens import checked_word
from lmsearch._version import __version__
from lmsearch.errors import InputError
from lmsearch.forest.conventions import conventions_of
from lmsearch.forest.edges import Cell
from lmsearch.lm.backends import Ngram, NgramEntry, StoreBackend, check_order
from lmsearch.lm.mapped import MappedModel
from lmsearch.lm.model import store_of
from lmsearch.search.decoding import parts_of
from lmsearch.search.scoring.models import Model, Scoring
from lmsearch.search.scoring.weight_lookup import WeightLookup


def get_include() -> str:
    """Finds the C interface, for a compiler and for Cython.

    Returns
    -------
    str
        The folder of `lmsearch.h` and `lmsearch_c.pxd`.
    """
    return str(Path(__file__).parent / "include")


def table_for(version: int) -> object:
    if version != C_VERSION:
        raise ImportError(
            f"this module was built for version {version} of lmsearch's C interface, but lmsearch "
            f"{__version__} has version {C_VERSION}; build it again against lmsearch.get_include()"
        )
    hooks = {"make_backend": CompiledBackend, "make_cell": Cell}
    return c_table(SimpleNamespace(store_for=_store_for, parts_of=parts_of, **hooks))


class CompiledBackend(StoreBackend):
    """An n-gram backend whose `lookup` is a C function."""

    def __init__(self, lookup: CompiledLookup) -> None:
        self.order, self.vocabulary = check_order(lookup.order, "a backend's order"), lookup.words
        self._lookup, self._numbers = lookup, Vocabulary.of(map(checked_word, lookup.words))
        if len(self._numbers) != FIRST_PLAIN_WORD + len(lookup.words):
            raise InputError("a backend must list each word once, and not <unk>, <s> or </s>")

    def lookup(self, ngram: Ngram) -> NgramEntry | None:
        ids = [self._numbers.find(word) for word in ngram]
        fields = None if None in ids or not 0 < len(ids) <= self.order else self._lookup.ask(ids)
        return fields and NgramEntry(*fields)

    def open_store(self) -> Store:
        return CompiledStore(self._lookup, self._numbers)


def _store_for(model: Model) -> Store:
    if not isinstance(model, MappedModel):
        return store_of(model)
    return Scoring(model, WeightLookup({}), (), conventions_of("cdec")).open_store()
