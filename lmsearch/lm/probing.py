"""The probing store."""

from dataclasses import dataclass

import numpy as np

from lmsearch._fast.lm import ProbingLookup, lay_out
from lmsearch.lm.ngrams import ABSENT, Indices, Ngrams
from lmsearch.lm.rest import Values
from lmsearch.lm.scratch import Scratch
from lmsearch.lm.table_store import TableStore

KEY_COLUMNS = 2
FLAG_BITS = np.uint64(2)
KEY_INVERSE = np.uint64(pow(0x9E3779B97F4A7C15, -1, 1 << 64))  # Undoes `key_of`'s multiplication.


@dataclass(frozen=True)
class ProbingTable:
    """The n-grams of one length, laid out as `_fast/lm/probing.pxd` describes."""

    rows: Indices
    homes: int
    has_backoff: bool
    has_rest: bool


class ProbingStore(ProbingLookup, TableStore):
    kind = "probing"
    table_class = ProbingTable
    table_fields = ("rows", "homes", "has_backoff", "has_rest")

    @classmethod
    def build(cls, ngrams: Ngrams, values: list[Values]) -> "ProbingStore":
        tables: list[ProbingTable] = []
        for level, value in zip(ngrams.levels, values, strict=True):
            if not tables:
                rows, homes, handles = _unigram_rows(value), len(level), level.first
            else:
                rows, homes, handles = lay_out(
                    handles[level.suffix], level.first, value.extends, value.columns
                )
            tables.append(
                ProbingTable(rows, homes, value.backoff is not None, value.rest is not None)
            )
        return cls(ngrams.vocabulary, tables)

    def list_level(self, length: int, scratch: Scratch) -> tuple[Indices, Indices]:
        keys = np.ascontiguousarray(self.tables[length - 1].rows[:, :KEY_COLUMNS]).view(np.uint64)
        keys = keys[keys != np.iinfo(np.uint64).max]
        pairs = ((keys >> FLAG_BITS) + np.uint64(1) << FLAG_BITS) * KEY_INVERSE
        suffixes = (pairs >> np.uint64(32)).astype(np.uint32) - np.uint32(1)
        return suffixes, pairs.astype(np.uint32) >> np.uint32(FLAG_BITS)


def _unigram_rows(values: Values) -> Indices:
    """A row per word, whose key is only its flags, and then the empty row that ends a table."""
    rows = np.zeros((len(values.prob) + 1, KEY_COLUMNS + len(values.columns)), np.uint32)
    rows[:-1, 0] = values.extends
    for position, column in enumerate(values.columns, KEY_COLUMNS):
        rows[:-1, position] = column.view(np.uint32)
    rows[-1] = ABSENT
    return rows
