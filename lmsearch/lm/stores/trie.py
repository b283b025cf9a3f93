"""The trie."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.lm import MOST_LOW_KEY_BITS, MOST_PARTS, LevelPacker, TrieLookup
from lmsearch.lm.ngrams import Floats, Indices, Level, Ngrams
from lmsearch.lm.rest import Values
from lmsearch.lm.scratch import Scratch
from lmsearch.lm.stores.palettes import Coded, coded
from lmsearch.lm.stores.table_store import TableStore

EXTENDS_BITS = 2
SPARE_BYTES = 8
KEY_BITS_PER_PART = 3  # So each part has eight times the words of the one before.


@dataclass(frozen=True)
class TrieTable:
    """The n-grams of one length, laid out as `_fast/lm/trie/trie.pxd` describes."""

    parts: Indices  # For each: the rank that ends it, its rows, and the low bits of its keys.
    rows: NDArray[np.uint8]
    extends_bits: int
    has_rest: bool
    prob_palette: Floats | None
    backoff_palette: Floats | None
    rest_palette: Floats | None = None
    ranks: Indices | None = None  # Only unigrams have these, and only the others have pointers.
    pointer_blocks: Indices | None = None
    pointer_lows: NDArray[np.uint8] | None = None

    @property
    def count(self) -> int:
        return int(self.parts[:, 1].sum())


class TrieStore(TrieLookup, TableStore):
    kind = "trie"
    version = 2
    table_class = TrieTable

    @classmethod
    def build(cls, ngrams: Ngrams, values: list[Values]) -> "TrieStore":
        builder = _Builder(ngrams)
        tables = [builder.unigram_table(values[0])]
        tables += map(builder.table, ngrams.levels[1:], values[1:])
        return cls(ngrams.vocabulary, tables)

    def list_level(self, length: int, scratch: Scratch) -> tuple[Indices, Indices]:
        count = self.tables[length - 1].count
        suffixes, firsts = (scratch.zeros(count, np.uint32) for _ in range(2))
        self.unpack(length, suffixes, firsts)
        words = np.argsort(np.asarray(self.tables[0].ranks))
        for part in scratch.slices(count):
            firsts[part] = words[firsts[part]]
        return suffixes, firsts


class _Builder:
    """Asked for each level in turn."""

    def __init__(self, ngrams: Ngrams) -> None:
        self._scratch = ngrams.scratch
        self._handles = ngrams.levels[0].first  # Of the last level's n-grams.
        uses = np.zeros(len(ngrams.vocabulary), np.int64)
        for level in ngrams.levels[1:]:
            for part in self._scratch.slices(len(level)):
                np.add.at(uses, level.first[part], 1)
        self._ranks = np.argsort(np.argsort(-uses, kind="stable")).astype(np.uint32)

    def unigram_table(self, values: Values) -> TrieTable:
        count = len(self._ranks)
        table, fields = self._blank(np.array([[count, count, 0]], np.uint32), values)
        packer = LevelPacker(table, 0, self._scratch.zeros)
        packer.write_unigrams(self._handles, _codes(values, fields, slice(0, count)))
        return replace(table, ranks=self._ranks)

    def table(self, level: Level, values: Values) -> TrieTable:
        table, fields = self._blank(self._parts(level), values)
        packer = LevelPacker(table, len(self._handles), self._scratch.zeros)
        for _, suffixes, ranks in self._pairs(level):
            packer.count(suffixes, ranks)
        blocks, lows = packer.start_groups()
        handles = self._scratch.zeros(len(level), np.uint32)
        for part, suffixes, ranks in self._pairs(level):
            handles[part] = packer.write(suffixes, ranks, _codes(values, fields, part))
        self._handles = handles
        self._scratch.rest()
        return replace(table, pointer_blocks=blocks, pointer_lows=lows)

    def _pairs(self, level: Level) -> Iterator[tuple[slice, Indices, Indices]]:
        for part in self._scratch.slices(len(level)):
            yield part, self._handles.take(level.suffix[part]), self._ranks.take(level.first[part])

    def _parts(self, level: Level) -> Indices:
        """Each but the last has as many words as fill a whole number of bits with pairs."""
        by_rank = np.zeros(len(self._ranks), np.int64)
        for part in self._scratch.slices(len(level)):
            np.add.at(by_rank, self._ranks.take(level.first[part]), 1)
        suffixes = max(1, len(self._handles))
        parts: list[tuple[int, int, int]] = []
        start, bits = 0, suffixes.bit_length()
        while start < len(by_rank):
            bits += KEY_BITS_PER_PART
            words = len(by_rank) - start
            if len(parts) + 1 < MOST_PARTS:
                words = min(words, (1 << bits) // suffixes)
            rows = int(by_rank[start : start + words].sum())
            group_bits = rows.bit_length()
            low_bits = (words * suffixes - 1).bit_length() - group_bits
            start += words
            parts.append((start, rows, min(max(low_bits, 0), MOST_LOW_KEY_BITS)))
        return np.array(parts, np.uint32)

    def _blank(self, parts: Indices, values: Values) -> tuple[TrieTable, list[Coded]]:
        has_rest = values.rest is not None
        columns = [values.prob, values.backoff, values.rest][: 2 + has_rest]
        fields = [coded(column, self._scratch) for column in columns]
        extends_bits = EXTENDS_BITS * bool(values.extends.any())
        value_bits = extends_bits + sum(field.width for field in fields)
        bits = sum(count * (value_bits + low_bits) for _, count, low_bits in parts.tolist())
        rows = self._scratch.zeros(bits // 8 + SPARE_BYTES, np.uint8)
        prob, backoff, rest = [*(field.palette for field in fields), None][:3]
        return TrieTable(parts, rows, extends_bits, has_rest, prob, backoff, rest), fields


def _codes(values: Values, fields: list[Coded], part: slice) -> list[Indices]:
    return [values.extends[part].astype(np.uint32), *(field.codes(part) for field in fields)]
