"""Finds the tables in a KenLM binary. It stores no offsets: each follows from the counts."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.lm import Vocabulary, kenlm_hashes
from lmsearch._util.caching import cached_property
from lmsearch.lm.files.kenlm_header import ALIGNMENT, Cursor, Header, Kind, check_version
from lmsearch.lm.ngrams import Floats, Indices

Hashes = NDArray[np.uint64]

MARKER_HASHES = kenlm_hashes(Vocabulary.of([]))[1:]  # Of <s> and </s>.
UNUSED = 0
HASH_COLUMNS = 2
WORD_ROW = np.dtype([("hash", "<u8"), ("number", "<u4")])
MOST_MULTIPLIER = 1e6
MOST_CODE_BITS = 25
SPARE_BYTES = 8
MOST_HINT_BITS = 15


@dataclass(frozen=True)
class HashTable:
    """Laid out as `_fast/lm/kenlm/kenlm_probing.pyx` describes."""

    rows: Indices

    @property
    def count(self) -> int:
        return len(self.rows)


class Field(NamedTuple):
    offset: int = 0
    width: int = 0
    palette: Floats | None = None


@dataclass(frozen=True)
class TrieTable:
    """Laid out as `_fast/lm/kenlm/kenlm_trie.pyx` describes."""

    count: int
    rows: NDArray[np.uint8]
    row_bits: int
    word: Field
    prob: Field
    backoff: Field
    pointer: Field
    firsts: NDArray[np.uint64] | None = None

    @property
    def block_bits(self) -> int:
        return max(0, self.count.bit_length() - MOST_HINT_BITS)

    @cached_property
    def hints(self) -> Indices:
        """They shorten the search for a pointer's high bits to a step or two."""
        assert self.firsts is not None
        rows = np.arange((self.count >> self.block_bits) + 2, dtype=np.uint64) << self.block_bits
        return np.searchsorted(self.firsts[1:], rows, "right").astype(np.uint32)


def read_probing(cursor: Cursor, header: Header) -> tuple[Hashes, list[HashTable]]:
    """The hashes of the words from number 1 on, and the tables."""
    if not 1 <= header.multiplier <= MOST_MULTIPLIER:
        raise ValueError("its hash tables have an impossible size")

    def rows_for(count: int) -> int:  # In single precision, as KenLM works it out.
        return max(count + 1, int(np.float32(header.multiplier) * np.float32(count)))

    version, word_count = cursor.take(np.uint32, 2).tolist()
    check_version("vocabulary", version, 0)
    words = cursor.take(WORD_ROW, rows_for(header.counts[0]))
    floats = 3 if header.kind == Kind.REST_PROBING else 2
    tables = [cursor.take(np.uint32, header.counts[0] + 1, floats)]
    tables += [
        cursor.take(np.uint32, rows_for(count), HASH_COLUMNS + floats)
        for count in header.counts[1:-1]
    ]
    tables.append(cursor.take(np.uint32, rows_for(header.counts[-1]), HASH_COLUMNS + 1))
    return _hashes_by_number(words, word_count), [HashTable(rows) for rows in tables]


def _hashes_by_number(rows: NDArray[np.void], word_count: int) -> Hashes:
    inconsistent = ValueError("its table of words is inconsistent")
    if not int(rows["number"].max()) + 1 == word_count <= len(rows) + 1:
        raise inconsistent
    hashes = np.zeros(word_count, np.uint64)
    hashes[rows["number"]] = rows["hash"]  # An empty row is all zeros.
    if hashes[0] or not hashes[1:].all():
        raise inconsistent
    return hashes[1:]


def read_trie(cursor: Cursor, header: Header) -> tuple[Hashes, list[TrieTable]]:
    """The hashes of the words from number 1 on, and the tables."""
    counts = header.counts
    hash_count = int(cursor.take(np.uint64, 1)[0])
    hashes = cursor.take(np.uint64, counts[0])[:hash_count]
    is_disordered = (hashes[:-1] >= hashes[1:]) & (hashes[1:] != MARKER_HASHES[1])
    if hash_count >= counts[0] or is_disordered.any():
        raise ValueError("its table of words is inconsistent")
    quantized = header.kind in (Kind.QUANTIZED_TRIE, Kind.SMALLEST_TRIE)
    word = Field(0, counts[0].bit_length())
    values = (_read_palettes if quantized else _plain_values)(cursor, len(counts), word.width)
    # Two floats and a 64-bit pointer, whose upper half a store's limits leave empty.
    unigrams = cursor.take(np.uint8, 16 * (counts[0] + 2))
    fields = Field(), Field(0, 31), Field(32, 32), Field(64, 32)
    tables = [TrieTable(counts[0], unigrams, 128, *fields)]
    for count, longer, (prob, backoff) in zip(counts[1:], [*counts[2:], None], values, strict=True):
        firsts, pointer_bits = None, (longer or 0).bit_length()
        if longer is not None and header.kind >= Kind.COMPRESSED_TRIE:
            firsts, pointer_bits = _read_firsts(cursor, count, longer)
        pointer = Field(word.width + prob.width + backoff.width, pointer_bits)
        row_bits = pointer.offset + pointer.width
        rows = cursor.take(np.uint8, -(-(count + 1) * row_bits // 8) + SPARE_BYTES)
        tables.append(TrieTable(count, rows, row_bits, word, prob, backoff, pointer, firsts))
    # Of an </s> that is listed twice, only one has n-grams. The other gets the hash of no word.
    if len(ends := np.flatnonzero(hashes == MARKER_HASHES[1])) > 1:
        extensions = np.diff(unigrams.view(np.uint32)[2::4])[ends + 1]
        hashes = hashes.copy()
        hashes[np.delete(ends, extensions.argmax())] = UNUSED
    return hashes, tables


def _plain_values(_: Cursor, order: int, offset: int) -> list[tuple[Field, Field]]:
    """The probability and backoff of each level above the first. The former has no sign bit."""
    prob = Field(offset, 31)
    return [(prob, Field(offset + 31, 32))] * (order - 2) + [(prob, Field())]


def _read_palettes(cursor: Cursor, order: int, offset: int) -> list[tuple[Field, Field]]:
    """As `_plain_values`, but the backoff comes first in a row."""
    version, prob_bits, backoff_bits = cursor.take_bytes(ALIGNMENT)[:3]
    check_version("quantization", version, 2)
    if not (1 <= prob_bits <= MOST_CODE_BITS and 1 <= backoff_bits <= MOST_CODE_BITS):
        raise ValueError("its values have an impossible number of bits")

    def field(start: int, bits: int) -> Field:
        return Field(start, bits, cursor.take(np.float32, 1 << bits))

    middles = [
        (field(offset + backoff_bits, prob_bits), field(offset, backoff_bits))
        for _ in range(order - 2)
    ]
    return [*middles, (field(offset, prob_bits), Field())]


def _read_firsts(cursor: Cursor, count: int, longer: int) -> tuple[NDArray[np.uint64], int]:
    """The array for the pointers' high bits, and how many bits are left in the rows."""
    start = cursor.position
    version, most_high_bits = cursor.take_bytes(2)
    check_version("pointer compression", version, 0)
    bits = longer.bit_length()
    # The split is the one that makes the file smallest, and on a tie keeps more in the rows.
    low_bits = min(
        range(bits, max(0, bits - most_high_bits) - 1, -1),
        key=lambda low: 64 * (longer >> low) + (count + 1) * low,
    )
    cursor.position = start
    skipped = cursor.align()
    firsts = cursor.take(np.uint64, 2 + (longer >> low_bits))[1:]
    cursor.take(np.uint8, ALIGNMENT - 1 - skipped)
    return firsts, low_bits
