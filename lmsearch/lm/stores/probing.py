"""The probing store."""

from dataclasses import dataclass, replace

import numpy as np

from lmsearch._fast.lm import ProbingLookup, bucket_slots, insert_ngrams, safe_reach
from lmsearch.errors import LimitError
from lmsearch.lm.ngrams import ABSENT, Indices, Level, Ngrams
from lmsearch.lm.rest import Values
from lmsearch.lm.scratch import Scratch
from lmsearch.lm.stores.table_store import TableStore

BUCKET_CELLS = 16
SLOTS_PER_NGRAM = 1.38
LEAST_REACH = 16  # At that load, less would seldom be enough.
MOST_REACH = 255


@dataclass(frozen=True)
class ProbingTable:
    """The n-grams of one length, laid out as `_fast/lm/probing/buckets.pxd` describes."""

    cells: Indices
    has_backoff: bool
    has_rest: bool
    is_wide: bool = False
    homes: int = 0
    reach: int = 0

    @property
    def handle_count(self) -> int:
        return (self.homes + self.reach) * bucket_slots(self)


class ProbingStore(ProbingLookup, TableStore):
    kind = "probing"
    version = 2
    table_class = ProbingTable

    @classmethod
    def build(cls, ngrams: Ngrams, values: list[Values]) -> "ProbingStore":
        tables = [_unigram_table(values[0])]
        builder = _Builder(ngrams)
        tables += map(builder.table, ngrams.levels[1:], values[1:])
        return cls(ngrams.vocabulary, tables)

    def list_level(self, length: int, scratch: Scratch) -> tuple[Indices, Indices]:
        room = self.tables[length - 1].handle_count
        suffixes, firsts = (scratch.zeros(room, np.uint32) for _ in range(2))
        count = self.unpack(length, suffixes, firsts)
        return suffixes[:count], firsts[:count]


def _unigram_table(values: Values) -> ProbingTable:
    columns = [
        values.extends.astype(np.uint32),
        *(column.view(np.uint32) for column in values.columns),
    ]
    cells = np.stack(columns, axis=1).ravel()
    return ProbingTable(cells, values.backoff is not None, values.rest is not None)


class _Builder:
    """Asked for each level above the first in turn."""

    def __init__(self, ngrams: Ngrams) -> None:
        self._scratch = ngrams.scratch
        self._handles = ngrams.levels[0].first  # Of the last level's n-grams.
        self._handle_count = self._word_count = len(ngrams.vocabulary)

    def table(self, level: Level, values: Values) -> ProbingTable:
        slots, is_wide = SLOTS_PER_NGRAM * len(level), False
        while not (table := self._attempt(level, values, slots, is_wide)):
            slots, is_wide = slots * (2 if is_wide else 1), True
        self._scratch.rest()
        return table

    def _attempt(
        self, level: Level, values: Values, slots: float, is_wide: bool
    ) -> ProbingTable | None:
        """None if some key would lie too far from its home to be told from another."""
        sizes = self._handle_count, self._word_count
        columns = values.backoff is not None, values.rest is not None
        table = ProbingTable(np.zeros(0, np.uint32), *columns, is_wide)
        table = replace(table, homes=int(slots / bucket_slots(table)) + 1)
        table = replace(table, reach=min(MOST_REACH, safe_reach(table, *sizes)))
        if table.reach < min(LEAST_REACH, table.homes):
            return None
        if table.handle_count >= ABSENT:
            raise LimitError("there are too many n-grams for a probing table; use the trie")
        cells = self._scratch.zeros((table.homes + table.reach) * BUCKET_CELLS, np.uint32)
        table = replace(table, cells=cells)
        handles, reach = self._scratch.zeros(len(level), np.uint32), 0
        for part in self._scratch.slices(len(level)):
            ngrams = self._handles.take(level.suffix[part]), level.first[part]
            some = values.extends[part], [column[part] for column in values.columns]
            if not (placed := insert_ngrams(table, *sizes, *ngrams, *some)):
                return None
            handles[part], reach = placed[0], max(reach, placed[1])
        table = replace(table, cells=cells[: (table.homes + reach) * BUCKET_CELLS], reach=reach)
        self._handles, self._handle_count = handles, table.handle_count
        return table
