"""From n-grams to a store of any kind, and back."""

import zlib
from dataclasses import dataclass
from typing import Literal, cast, get_args

import numpy as np

from lmsearch._util.checks import at_least, one_of
from lmsearch.errors import InputError
from lmsearch.lm.editing.quantize import MAX_BITS, MIN_BITS, quantize
from lmsearch.lm.ngrams import Ngrams
from lmsearch.lm.rest import RestKind, start_score, values_of
from lmsearch.lm.stores.probing import ProbingStore
from lmsearch.lm.stores.table_store import FileStore, TableStore
from lmsearch.lm.stores.trie import TrieStore

StoreKind = Literal["probing", "trie"]

STORES: dict[str, type[ProbingStore | TrieStore]] = {"probing": ProbingStore, "trie": TrieStore}
NOT_IN_ARPA = "an ARPA file has no store, quantization or rest costs; name the output *.lms"


@dataclass(frozen=True)
class StoreOptions:
    """What a caller asked for. None leaves the choice to the file, or else to the default."""

    store: str | None = None
    quantize: int | None = None
    rest: RestKind | None = None

    def __post_init__(self) -> None:
        if self.store is not None:
            one_of(list(STORES), self.store, "store")
        if self.rest is not None:
            one_of(get_args(RestKind), self.rest, "rest")
        if self.quantize is not None and at_least(MIN_BITS, self.quantize, "quantize") > MAX_BITS:
            raise InputError(f"quantize must be at most {MAX_BITS} bits, not {self.quantize}")
        if self.quantize and self.store == "probing":
            raise InputError("only the trie can be quantized")

    def completed_by(self, held: FileStore) -> "StoreOptions":
        """What these leave open is as that store has it."""
        kind = self.store or ("trie" if self.quantize else held.kind)
        return StoreOptions(kind, self.quantize, self.rest or cast(RestKind, held.rest))


def build_store(ngrams: Ngrams, options: StoreOptions) -> TableStore:
    rest = options.rest or "plain"
    values = values_of(ngrams, rest)
    if options.quantize:
        values = quantize(ngrams, values, options.quantize)
    store = STORES[options.store or ("trie" if options.quantize else "probing")].build(
        ngrams, values
    )
    store.rest = str(rest)  # Compiled code refuses NumPy's kind of string.
    store.start_score = start_score(ngrams, rest)
    store.fingerprint = zlib.crc32(ngrams.vocabulary.spellings.data)
    for column in (column for level in values for column in level.columns):
        # A sum, so that neither the order of the n-grams nor the kind of store matters.
        total = column.view(np.uint32).sum(dtype=np.uint64)
        store.fingerprint = zlib.crc32(total.tobytes(), store.fingerprint)
        ngrams.scratch.rest()
    return store
