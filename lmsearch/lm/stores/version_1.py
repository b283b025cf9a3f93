"""The stores of version 1 of `.lms`, which are read but no longer built."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.lm import ProbingLookupV1, TrieLookupV1, key_multiplier
from lmsearch.lm.ngrams import Floats, Indices
from lmsearch.lm.scratch import Scratch
from lmsearch.lm.stores.table_store import TableStore

KEY_COLUMNS = 2
FLAG_BITS = np.uint64(2)
KEY_INVERSE = np.uint64(pow(0x9E3779B97F4A7C15, -1, 1 << 64))  # Undoes `key_of`'s multiplication.


@dataclass(frozen=True)
class ProbingTableV1:
    """The n-grams of one length, laid out as `_fast/lm/probing/probing_v1.pxd` describes."""

    rows: Indices
    homes: int
    has_backoff: bool
    has_rest: bool


class ProbingStoreV1(ProbingLookupV1, TableStore):
    kind = "probing"
    version = 1
    table_class = ProbingTableV1

    def list_level(self, length: int, scratch: Scratch) -> tuple[Indices, Indices]:
        keys = np.ascontiguousarray(self.tables[length - 1].rows[:, :KEY_COLUMNS]).view(np.uint64)
        keys = keys[keys != np.iinfo(np.uint64).max]
        pairs = ((keys >> FLAG_BITS) + np.uint64(1) << FLAG_BITS) * KEY_INVERSE
        suffixes = (pairs >> np.uint64(32)).astype(np.uint32) - np.uint32(1)
        return suffixes, pairs.astype(np.uint32) >> np.uint32(FLAG_BITS)


@dataclass(frozen=True)
class TrieTableV1:
    """The n-grams of one length, laid out as `_fast/lm/trie/trie_level.pxd` describes."""

    count: int
    rows: NDArray[np.uint8]
    key_bits: int
    extends_bits: int
    prob_palette: Floats | None
    backoff_palette: Floats | None
    rest_palette: Floats | None
    has_rest: bool
    pointer_blocks: Indices
    pointer_lows: NDArray[np.uint8]


class TrieStoreV1(TrieLookupV1, TableStore):
    kind = "trie"
    version = 1
    table_class = TrieTableV1

    def list_level(self, length: int, scratch: Scratch) -> tuple[Indices, Indices]:
        keys, starts = self.unpack(length)
        bits = self.tables[length - 1].key_bits
        rows = np.arange(len(keys), dtype=np.uint32)
        suffixes = np.searchsorted(starts[1:-1], rows, side="right").astype(np.uint32)
        inverse = np.uint32(pow(key_multiplier(bits), -1, 1 << bits))
        return suffixes, keys * inverse & np.uint32((1 << bits) - 1)
