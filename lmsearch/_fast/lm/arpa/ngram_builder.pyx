"""Links n-grams, given shortest first, to their prefixes and suffixes, adding any that lack."""

cimport cython
from libc.stdint cimport uint8_t, uint64_t

from ..core cimport GOLDEN, NONE, address, as_index, hash_pair, prefetch, scale, trailing_zeros

import numpy as np

cdef enum:
    # A count in a header is only a claim, so a shelf grows towards it as the rows come.
    FIRST_CAPACITY = 1 << 23
    GROWTH_TOWARDS_CLAIM = 8
    LINKED_BATCH = 128

cdef tuple COLUMN_TYPES = ("uint32", "uint32", "uint32", "float32", "float32")


@cython.final
cdef class NgramBuilder:
    """The row of a unigram is its word's number. `zeros(count, dtype)` makes the arrays."""

    def __cinit__(self, int order, zeros):
        self.zeros = zeros
        self.columns = [[np.zeros(0, dtype) for dtype in COLUMN_TYPES]] * (order + 1)
        self.bucket_arrays = [None] * (order + 1)

    def finish(self):
        """The columns of a `Level` for each length from 1. The builder cannot be used again."""
        levels = [
            [column[:self.shelves[length].count] for column in columns]
            for length, columns in enumerate(self.columns)
        ]
        self.columns = self.bucket_arrays = None
        return levels[1:]

    cdef int expect(self, int length, size_t count) except -1:
        """Call before adding n-grams of this length."""
        self.shelves[length].claimed = count
        return self.grow(length)

    cdef int grow(self, int length) except -1:
        cdef Shelf* shelf = &self.shelves[length]
        cdef size_t row, capacity = shelf.count + shelf.count // 2
        if shelf.count < shelf.claimed:
            capacity = min(shelf.claimed, max(GROWTH_TOWARDS_CLAIM * shelf.count, FIRST_CAPACITY))
        capacity += 1
        columns = [self.zeros(capacity, dtype) for dtype in COLUMN_TYPES]
        for new, old in zip(columns, self.columns[length]):
            new[:shelf.count] = old[:shelf.count]
        buckets = self.zeros((3 * capacity // (2 * BUCKET_ROWS) + 1) * sizeof(RowBucket), np.uint8)
        self.columns[length], self.bucket_arrays[length] = columns, buckets
        shelf.firsts = <Word*>address(columns[0], "uint32", capacity)
        shelf.suffixes = <Index*>address(columns[1], "uint32", capacity)
        shelf.prefixes = <Index*>address(columns[2], "uint32", capacity)
        shelf.probs = <float*>address(columns[3], "float32", capacity)
        shelf.backoffs = <float*>address(columns[4], "float32", capacity)
        shelf.buckets = <RowBucket*>address(buckets, "uint8", 0)
        shelf.capacity, shelf.bucket_count = capacity, buckets.size // sizeof(RowBucket)
        for row in range(shelf.count):
            index_row(shelf, shelf.suffixes[row], shelf.firsts[row], row)
        return 0

    cdef void link(
        self, int length, const Word* words, NgramRow* rows, size_t count
    ) noexcept nogil:
        """Finds what it can of each suffix and prefix. It reads only the shorter shelves."""
        cdef size_t size
        while count:
            size = min(count, <size_t>LINKED_BATCH)
            find_suffixes(self.shelves, length, words, rows, size)
            find_prefixes(&self.shelves[length - 1], length, rows, size)
            words, rows, count = words + size * length, rows + size, count - size

    cdef Py_ssize_t add_row(self, int length, const NgramRow* row) except -1 nogil:
        """The n-gram's row. If it was there before, it keeps its values."""
        cdef Shelf* shelf = &self.shelves[length]
        if shelf.count == shelf.capacity:
            with gil:
                self.grow(length)
        cdef size_t new = as_index(shelf.count, NONE - 1)
        cdef size_t held = index_row(shelf, row.suffix, row.first, new)
        if held != new:
            return held
        shelf.count += 1
        shelf.firsts[new] = row.first
        shelf.suffixes[new], shelf.prefixes[new] = row.suffix, row.prefix
        shelf.probs[new], shelf.backoffs[new] = row.prob, row.backoff
        return new

    cdef Py_ssize_t ensure(self, const Word* words, int length) except -1 nogil:
        """The n-gram's row. If it was pruned, it is added with the score that backing off gives."""
        if length == 1:
            return words[0]
        cdef NgramRow row = NgramRow(self.ensure(words + 1, length - 1), NONE, words[0], 0, 0)
        cdef Index index = row_of(&self.shelves[length], row.suffix, row.first)
        if index != NONE:
            return index
        row.prefix = self.ensure(words, length - 1)
        cdef const Shelf* shorter = &self.shelves[length - 1]
        row.prob = shorter.backoffs[row.prefix] + shorter.probs[row.suffix]
        return self.add_row(length, &row)


cdef void find_suffixes(
    const Shelf* shelves, int length, const Word* words, NgramRow* rows, size_t count
) noexcept nogil:
    """Grows all the suffixes a word at a time, so that their cache misses overlap."""
    cdef int known
    cdef size_t i
    for i in range(count):
        rows[i].first, rows[i].suffix = words[i * length], words[(i + 1) * length - 1]
    for known in range(2, length):
        for i in range(count):
            expect_row(&shelves[known], rows[i].suffix, words[(i + 1) * length - known])
        for i in range(count):
            rows[i].suffix = row_of(
                &shelves[known], rows[i].suffix, words[(i + 1) * length - known]
            )


cdef void find_prefixes(
    const Shelf* shorter, int length, NgramRow* rows, size_t count
) noexcept nogil:
    """A prefix is the first word and then the middle ones, which are the suffix's prefix."""
    cdef Index[LINKED_BATCH] middles
    cdef size_t i
    if length == 2:
        for i in range(count):
            rows[i].prefix = rows[i].first
        return
    for i in range(count):
        middles[i] = NONE if rows[i].suffix == NONE else shorter.prefixes[rows[i].suffix]
    for i in range(count):
        expect_row(shorter, middles[i], rows[i].first)
    for i in range(count):
        rows[i].prefix = row_of(shorter, middles[i], rows[i].first)


cdef inline RowBucket* first_bucket(const Shelf* shelf, Index suffix, Word first) noexcept nogil:
    cdef uint64_t hash = hash_pair(suffix, first)
    return shelf.buckets + scale((hash ^ hash >> 32) * GOLDEN, shelf.bucket_count)


cdef inline unsigned find_row(
    const Shelf* shelf, Index suffix, Word first, RowBucket** bucket
) noexcept nogil:
    """Goes to the bucket that has the n-gram or room for it. Returns a bit for its place, or 0."""
    cdef RowBucket* here = first_bucket(shelf, suffix, first)
    cdef unsigned found
    while True:
        found = match_eight(here.suffixes, NONE, suffix) & match_eight(here.firsts, NONE, first)
        found &= (1u << here.count) - 1
        if found | (here.count < BUCKET_ROWS):
            bucket[0] = here
            return found
        here = here + 1 if here + 1 < shelf.buckets + shelf.bucket_count else shelf.buckets


cdef inline Index row_of(const Shelf* shelf, Index suffix, Word first) noexcept nogil:
    """NONE if it is absent."""
    cdef RowBucket* bucket
    cdef unsigned found = find_row(shelf, suffix, first, &bucket)
    return bucket.rows[trailing_zeros(found)] if found else NONE


cdef inline Index index_row(Shelf* shelf, Index suffix, Word first, Index row) noexcept nogil:
    """The n-gram's row, which becomes `row` if it had none."""
    cdef RowBucket* bucket
    cdef unsigned found = find_row(shelf, suffix, first, &bucket)
    if found:
        return bucket.rows[trailing_zeros(found)]
    cdef size_t place = bucket.count
    bucket.suffixes[place], bucket.firsts[place], bucket.rows[place] = suffix, first, row
    bucket.count += 1
    return row


cdef inline void expect_row(const Shelf* shelf, Index suffix, Word first) noexcept nogil:
    prefetch(first_bucket(shelf, suffix, first))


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
