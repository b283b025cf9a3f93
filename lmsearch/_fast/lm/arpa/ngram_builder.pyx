"""Links n-grams, given shortest first, to their prefixes and suffixes, adding any that lack."""

from libc.stdint cimport uint8_t

from ..core cimport NONE, address, as_index, hash_pair, prefetch, scale

import numpy as np

cdef enum:
    MOST_EXPECTED_ROWS = 1 << 23  # A count in a header is only a claim; beyond this, tables grow.

cdef object NGRAM_ROW = np.dtype(
    [("suffix", "u4"), ("prefix", "u4"), ("first", "u4"), ("prob", "f4"), ("backoff", "f4")]
)


cdef class NgramBuilder:
    """The row of a unigram is its word's number. `zeros(count, dtype)` makes the arrays."""

    def __cinit__(self, int order, zeros):
        self.zeros = zeros
        self.row_arrays = [np.zeros(0, NGRAM_ROW)] * (order + 1)
        self.slot_arrays = [None] * (order + 1)

    def finish(self):
        """An array of `NGRAM_ROW` for each length from 1. The builder cannot be used again."""
        levels = [rows[:self.shelves[n].count] for n, rows in enumerate(self.row_arrays)]
        self.row_arrays = self.slot_arrays = None
        return levels[1:]

    cdef int expect(self, int length, size_t count) except -1:
        """Call before adding n-grams of this length."""
        return self.reserve(length, min(count, <size_t>MOST_EXPECTED_ROWS) + 1)

    cdef int reserve(self, int length, size_t capacity) except -1:
        cdef Shelf* shelf = &self.shelves[length]
        cdef size_t row, slot_count = capacity + capacity // 2 + 1
        rows = self.zeros(capacity, NGRAM_ROW)
        rows[:shelf.count] = self.row_arrays[length][:shelf.count]
        slots = self.zeros(slot_count * sizeof(RowSlot), np.uint8)
        self.row_arrays[length], self.slot_arrays[length] = rows, slots
        shelf.rows, shelf.capacity = <NgramRow*>address(rows.view(np.uint8), "uint8", 0), capacity
        shelf.slots, shelf.slot_count = <RowSlot*>address(slots, "uint8", 0), slot_count
        for row in range(shelf.count):
            index_row(shelf, row)
        return 0

    cdef int add_batch(
        self, int length, const Listed* batch, size_t count, Index* found
    ) except -1:
        """Sets `found` to each n-gram's row. One that was there before keeps its values."""
        cdef NgramRow[LISTED_BATCH] new
        cdef NgramRow* row
        cdef size_t i
        self.find_suffixes(length, batch, count, found)
        for i in range(count):
            if found[i] == NONE:
                found[i] = self.ensure(&batch[i].words[1], length - 1)
            new[i] = NgramRow(found[i], NONE, batch[i].words[0], batch[i].prob, batch[i].backoff)
            prefetch(&self.shelves[length - 1].rows[found[i]])
            expect_row(&self.shelves[length], new[i].suffix, new[i].first)
        if length > 2:
            for i in range(count):
                found[i] = self.shelves[length - 1].rows[new[i].suffix].prefix  # The middle words.
                expect_row(&self.shelves[length - 1], found[i], new[i].first)
        for i in range(count):
            row = &new[i]
            if length > 2:
                row.prefix = row_of(&self.shelves[length - 1], found[i], row.first)
            if row.prefix == NONE:
                row.prefix = self.ensure(batch[i].words, length - 1)
            found[i] = self.add_row(length, row[0])
        return 0

    cdef void find_suffixes(
        self, int length, const Listed* batch, size_t count, Index* suffixes
    ) noexcept:
        """Grows all the suffixes a word at a time, so that their cache misses overlap."""
        cdef const Shelf* shelf
        cdef int known
        cdef size_t i
        for i in range(count):
            suffixes[i] = batch[i].words[length - 1]
        for known in range(2, length):
            shelf = &self.shelves[known]
            for i in range(count):
                expect_row(shelf, suffixes[i], batch[i].words[length - known])
            for i in range(count):
                suffixes[i] = row_of(shelf, suffixes[i], batch[i].words[length - known])

    cdef Py_ssize_t add_row(self, int length, NgramRow row) except -1:
        """The n-gram's row. If it was there before, it keeps its values."""
        cdef Shelf* shelf = &self.shelves[length]
        cdef Index found = row_of(shelf, row.suffix, row.first)
        if found != NONE:
            return found
        if shelf.count == shelf.capacity:
            self.reserve(length, shelf.count + shelf.count // 2 + 1)
        found = as_index(shelf.count, NONE - 1)
        shelf.rows[found] = row
        shelf.count += 1
        index_row(shelf, found)
        return found

    cdef Py_ssize_t ensure(self, const Word* words, int length) except -1:
        """The n-gram's row. If it was pruned, it is added with the score that backing off gives."""
        if length == 1:
            return words[0]
        cdef Index suffix = self.ensure(words + 1, length - 1)
        cdef Index index = row_of(&self.shelves[length], suffix, words[0])
        if index != NONE:
            return index
        cdef Index prefix = self.ensure(words, length - 1)
        cdef const NgramRow* shorter = self.shelves[length - 1].rows
        cdef float prob = shorter[prefix].backoff + shorter[suffix].prob
        return self.add_row(length, NgramRow(suffix, prefix, words[0], prob, 0))


cdef inline RowSlot* slot_for(const Shelf* shelf, Index suffix, Word first) noexcept nogil:
    """The slot that holds the n-gram, or the empty one where it belongs."""
    cdef RowSlot* slot = shelf.slots + scale(hash_pair(suffix, first), shelf.slot_count)
    while slot.row_after and (slot.suffix != suffix or slot.first != first):
        slot = slot + 1 if slot + 1 < shelf.slots + shelf.slot_count else shelf.slots
    return slot


cdef inline Index row_of(const Shelf* shelf, Index suffix, Word first) noexcept nogil:
    """NONE if it is absent."""
    return slot_for(shelf, suffix, first).row_after - 1


cdef inline void expect_row(const Shelf* shelf, Index suffix, Word first) noexcept nogil:
    cdef const RowSlot* home = shelf.slots + scale(hash_pair(suffix, first), shelf.slot_count)
    prefetch(home)
    prefetch(home + 3)


cdef inline void index_row(Shelf* shelf, Index row) noexcept nogil:
    cdef NgramRow ngram = shelf.rows[row]
    slot_for(shelf, ngram.suffix, ngram.first)[0] = RowSlot(ngram.suffix, ngram.first, row + 1)


def mark_extended(flags, suffixes, prefixes, longer_flags):
    """Sets the extends bits of a level that are due to the n-grams of the next."""
    cdef size_t i, count = len(suffixes)
    cdef uint8_t* bits = <uint8_t*>address(flags, "uint8", 0)
    cdef const uint8_t* longer = <const uint8_t*>address(longer_flags, "uint8", count)
    cdef const Index* suffix = <const Index*>address(suffixes, "uint32", count)
    cdef const Index* prefix = <const Index*>address(prefixes, "uint32", count)
    if count and max(suffixes.max(), prefixes.max()) >= len(flags):
        raise IndexError("an n-gram's suffix or prefix is not in the level below")
    for i in range(count):
        # A backoff that a longer n-gram holds is reached only through its suffixes.
        bits[suffix[i]] |= EXTENDS_LEFT | longer[i] & EXTENDS_RIGHT
        bits[prefix[i]] |= EXTENDS_RIGHT
