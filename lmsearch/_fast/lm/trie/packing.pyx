"""Packs the arrays of a trie: rows of bits, and pointers."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libcpp.vector cimport vector

from ..core cimport PREFETCH_DISTANCE, Index, Word, address, prefetch

import numpy as np


cdef class LevelPacker:
    """Sorts a level's n-grams into groups by counting.

    Give them all to `count`, some at a time, then call `start_groups`, and then give them all to
    `write`. `zeros(count, dtype)` makes the large arrays.
    """

    cdef PartedLevel level
    cdef object zeros, table, cursors
    cdef Index* cursor  # For each group: first the size of the one before, then its next free row.
    cdef vector[Place] places

    def __cinit__(self, table, suffix_count, zeros):
        view_parts(&self.level, table.parts, suffix_count)
        view_rows(&self.level, table)
        self.zeros, self.table = zeros, table
        self.cursors = zeros(self.level.group_count + 1, np.uint32)
        self.cursor = <Index*>address(self.cursors, "uint32", 0)

    def count(self, suffixes, ranks):
        cdef size_t i
        self.locate(suffixes, ranks)
        for i in range(self.places.size()):
            self.cursor[self.places[i].group + 1] += 1

    def start_groups(self):
        """Returns the groups' pointers, packed."""
        cdef size_t group
        for group in range(self.level.group_count):
            self.cursor[group + 1] += self.cursor[group]
        return pack_pointers(self.cursor, self.level.group_count + 1, self.zeros)

    def write(self, suffixes, ranks, codes):
        """Returns the rows. `codes` is an array for the extends bits and for each field."""
        self.locate(suffixes, ranks)
        rows = np.empty(self.places.size(), np.uint32)
        cdef Index* row = <Index*>address(rows, "uint32", 0)
        cdef size_t i
        for i in range(self.places.size()):
            row[i] = self.cursor[self.places[i].group]
            self.cursor[self.places[i].group] += 1
            if row[i] >= self.places[i].part.rows.end:
                raise ValueError("more n-grams were written than counted")
        self.fill(row, codes)
        return rows

    def write_unigrams(self, words, codes):
        self.places.assign(len(words), Place(&self.level.parts[0], 0, 0))
        self.fill(<Index*>address(words, "uint32", 0), codes)

    cdef int locate(self, suffixes, ranks) except -1:
        cdef const Index* suffix = <const Index*>address(suffixes, "uint32", len(ranks))
        cdef const Word* rank = <const Word*>address(ranks, "uint32", 0)
        cdef size_t i
        self.places.resize(len(ranks))
        for i in range(self.places.size()):
            self.places[i] = place_of(&self.level, suffix[i], rank[i])
        return 0

    cdef int fill(self, const Index* rows, codes) except -1:
        cdef PartedLevel* level = &self.level
        cdef size_t count = self.places.size()
        cdef size_t[4] offsets = [0, level.prob.offset, level.backoff.offset, level.rest.offset]
        cdef const uint32_t* columns[4]
        cdef size_t i, ahead, field, field_count = 3 + bool(self.table.has_rest)
        cdef uint64_t start
        for field in range(field_count):
            columns[field] = <const uint32_t*>address(codes[field], "uint32", count)
        for i in range(count):
            ahead = min(i + PREFETCH_DISTANCE, count - 1)
            prefetch(level.rows + row_start(self.places[ahead].part, rows[ahead]) // 8)
            start = row_start(self.places[i].part, rows[i])
            for field in range(field_count):
                write_bits(level.rows, start + offsets[field], columns[field][i])
            write_bits(level.rows, start + level.key_offset, self.places[i].low_key)
        return 0


cdef tuple pack_pointers(const Index* numbers, size_t count, zeros):
    """The blocks and the low bits that `pointers.pxd` describes, for numbers that never fall."""
    cdef size_t block_count = (count - 1) // BLOCK_SIZE + 1
    blocks = zeros((block_count + 1) * sizeof(PointerBlock) // sizeof(uint32_t), np.uint32)
    cdef PointerBlock* block = <PointerBlock*>address(blocks, "uint32", 0)
    cdef size_t i, width, span
    for i in range(block_count):
        block[i].base = numbers[i * BLOCK_SIZE]
        span = numbers[min((i + 1) * BLOCK_SIZE, count) - 1] - block[i].base
        width = 0
        while span >> width > BLOCK_SIZE:
            width += 1
        block[i + 1].lows = block[i].lows + width
    lows = zeros(<size_t>block[block_count].lows * BLOCK_SIZE // 8 + SPARE_BYTES, np.uint8)
    cdef uint8_t* low_bits = <uint8_t*>address(lows, "uint8", 0)
    for i in range(count):
        put_pointer(block + i // BLOCK_SIZE, i % BLOCK_SIZE, numbers[i], low_bits)
    return blocks, lows


cdef inline void put_pointer(
    PointerBlock* block, size_t place, Index number, uint8_t* lows
) noexcept nogil:
    cdef size_t width = low_width(block)
    cdef size_t one = ((number - block.base) >> width) + place
    block.highs[one // 64] |= <uint64_t>1 << one % 64
    write_bits(
        lows,
        <uint64_t>block.lows * BLOCK_SIZE + place * width,
        (number - block.base) & ((1u << width) - 1),
    )
