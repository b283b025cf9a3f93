"""The trie."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.lm import TrieLookup, key_multiplier, pack_pointers, pack_rows
from lmsearch.lm.ngrams import Floats, Indices, Ngrams
from lmsearch.lm.rest import Values
from lmsearch.lm.scratch import Scratch
from lmsearch.lm.table_store import TableStore

FLOAT_BITS = 32
EXTENDS_BITS = 2


@dataclass(frozen=True)
class TrieTable:
    """The n-grams of one length, laid out as `_fast/lm/trie_level.pxd` describes."""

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


@dataclass(frozen=True)
class _Field:
    codes: Indices
    width: int
    palette: Floats | None = None


class TrieStore(TrieLookup, TableStore):
    kind = "trie"
    table_class = TrieTable
    table_fields = (
        "count",
        "rows",
        "key_bits",
        "extends_bits",
        "prob_palette",
        "backoff_palette",
        "rest_palette",
        "has_rest",
        "pointer_blocks",
        "pointer_lows",
    )

    @classmethod
    def build(cls, ngrams: Ngrams, values: list[Values]) -> "TrieStore":
        key_bits = (len(ngrams.vocabulary) - 1).bit_length()
        handles = ngrams.levels[0].first
        tables = [
            _table(_Field(handles * np.uint32(0), 0), values[0], handles, np.zeros(1, np.uint32))
        ]
        for level, value in zip(ngrams.levels[1:], values[1:], strict=True):
            suffixes = handles[level.suffix]
            starts = np.zeros(len(handles) + 1, np.uint32)
            starts[1:] = np.cumsum(np.bincount(suffixes, minlength=len(handles)))
            keys = _scramble(level.first, key_multiplier(key_bits), key_bits)
            order = np.argsort(suffixes.astype(np.uint64) << np.uint64(32) | keys).astype(np.uint32)
            tables.append(_table(_Field(keys, key_bits), value, order, starts))
            handles = np.empty_like(order)
            handles[order] = np.arange(len(order), dtype=np.uint32)
        return cls(ngrams.vocabulary, tables)

    def list_level(self, length: int, scratch: Scratch) -> tuple[Indices, Indices]:
        keys, starts = self.unpack(length)
        bits = self.tables[length - 1].key_bits
        suffixes = np.searchsorted(
            starts[1:-1], np.arange(len(keys), dtype=np.uint32), side="right"
        )
        inverse = pow(key_multiplier(bits), -1, 1 << bits)
        return suffixes.astype(np.uint32), _scramble(keys, inverse, bits)


def _scramble(words: Indices, multiplier: int, bits: int) -> Indices:
    return words * np.uint32(multiplier) & np.uint32((1 << bits) - 1)


def _table(keys: _Field, values: Values, order: Indices, starts: Indices) -> TrieTable:
    extends = _Field(values.extends.astype(np.uint32), EXTENDS_BITS * bool(values.extends.any()))
    prob, backoff, rest = (
        _encode(np.zeros_like(values.prob) if column is None else column)
        for column in (values.prob, values.backoff, values.rest)
    )
    fields = [
        field for field in (keys, extends, prob, backoff, rest) if field.width or field is keys
    ]
    return TrieTable(
        len(order),
        pack_rows([(field.codes[order], field.width) for field in fields]),
        keys.width,
        extends.width,
        prob.palette,
        backoff.palette,
        rest.palette,
        values.rest is not None,
        *pack_pointers(starts),
    )


def _encode(column: Floats) -> _Field:
    """Numbers the distinct values, if that saves space. Backoffs repeat a great deal."""
    distinct = np.unique(column) if len(column) else np.zeros(1, np.float32)
    width = (len(distinct) - 1).bit_length()
    if FLOAT_BITS * 2**width + width * len(column) >= FLOAT_BITS * len(column):
        return _Field(column.view(np.uint32), FLOAT_BITS)
    codes = np.searchsorted(distinct, column).astype(np.uint32)
    return _Field(codes, width, np.pad(distinct, (0, 2**width - len(distinct))))
