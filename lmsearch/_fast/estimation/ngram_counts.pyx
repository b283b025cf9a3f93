"""NgramCount the n-grams of every order in one scan of the sorted windows.

An n-gram's windows lie together, so its count, the words that follow it and the words that
precede it are all known when the scan moves on.
"""

cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy
from libcpp.vector cimport vector

from ..core cimport PREFETCH_DISTANCE, Word, address, copy_into, prefetch
from ..lm cimport MAX_ORDER, SENTENCE_END

import numpy as np

cdef struct NgramCount:
    uint64_t count
    uint32_t predecessors  # Distinct words before it. None are counted at the top order.
    uint32_t successors

cdef enum:
    COUNTS_COLUMNS = 4

cdef cppclass LevelScan:
    NgramCount open  # Of the n-gram that the scan is in.
    uint64_t serial  # Its number, from 1.
    uint32_t* next_row
    vector[Word] predecessors


def counted_dtype(int length):
    """The record of one n-gram: `NgramCount`, and then its words."""
    counts = [("count", "u8"), ("predecessors", "u4"), ("successors", "u4")]
    return np.dtype([*counts, ("words", "u4", (length,))])


@cython.final
cdef class NgramCounter:
    cdef int order
    cdef vector[LevelScan] levels  # By length, from 0.
    cdef Word[MAX_ORDER] words  # Of the open n-grams.
    cdef int open_length
    cdef vector[uint64_t] last_preceded  # By word and length: the serial of an n-gram.

    def __cinit__(self, int order, size_t vocabulary_size):
        if not 1 <= order <= MAX_ORDER:
            raise ValueError("the order is out of range")
        self.order = order
        self.levels.resize(order + 1)
        self.last_preceded.resize(vocabulary_size * (order - 1) + 1)

    def scan(self, windows):
        """For each length, the n-grams finished and the predecessors met. No windows ends it."""
        cdef size_t count = len(windows)
        cdef size_t width = self.order + EXTRA_COLUMNS
        cdef const uint32_t* rows = <const uint32_t*>address(windows, "uint32", count * width)
        cdef size_t row, ahead
        tables = [self.start_table(length, count + 1) for length in range(1, self.order + 1)]
        with nogil:
            for row in range(count):
                ahead = min(row + PREFETCH_DISTANCE, count - 1)
                prefetch(self.serials_of(rows[ahead * width + self.order]))
                self.add(rows + row * width)
            if count == 0:
                self.close_down_to(0)
        return [self.finish_table(length, table) for length, table in enumerate(tables, 1)]

    cdef start_table(self, int length, size_t capacity):
        table = np.empty((capacity, COUNTS_COLUMNS + length), np.uint32)
        self.levels[length].next_row = <uint32_t*>address(table, "uint32", table.size)
        self.levels[length].predecessors.clear()
        return table

    cdef tuple finish_table(self, int length, table):
        cdef LevelScan* level = &self.levels[length]
        columns = table.ravel()[:level.next_row - <uint32_t*>address(table, "uint32", 0)]
        predecessors = np.empty(level.predecessors.size(), np.uint32)
        copy_into(predecessors, level.predecessors.data())
        return columns.view(counted_dtype(length)), predecessors

    cdef inline uint64_t* serials_of(self, Word word) noexcept nogil:
        return self.last_preceded.data() + <size_t>word * (self.order - 1)

    cdef inline int add(self, const uint32_t* window) except -1 nogil:
        cdef int shared = 0
        cdef int length
        while shared < self.open_length and self.words[shared] == window[shared]:
            shared += 1
        self.close_down_to(shared)
        self.open_up(window)
        for length in range(1, self.open_length + 1):
            self.levels[length].open.count += window[self.order + 1]
        if window[self.order] != SENTENCE_END:
            self.note_predecessor(window[self.order])
        return 0

    cdef inline int note_predecessor(self, Word word) except -1 nogil:
        cdef uint64_t* serials = self.serials_of(word)
        cdef LevelScan* level
        cdef int length
        for length in range(1, min(self.open_length + 1, self.order)):
            level = &self.levels[length]
            if serials[length - 1] != level.serial:
                serials[length - 1] = level.serial
                level.open.predecessors += 1
                level.predecessors.push_back(word)
        return 0

    cdef inline void open_up(self, const uint32_t* window) noexcept nogil:
        cdef int length = self.open_length
        cdef LevelScan* levels = self.levels.data()
        while length < self.order and (length == 0 or window[length - 1] != SENTENCE_END):
            self.words[length] = window[length]
            levels[length].open.successors += 1
            length += 1
            levels[length].open = NgramCount(0, 0, 0)
            levels[length].serial += 1
        self.open_length = length

    cdef inline void close_down_to(self, int shared) noexcept nogil:
        cdef LevelScan* level
        cdef int length, position
        for length in range(shared + 1, self.open_length + 1):
            level = &self.levels[length]
            memcpy(level.next_row, &level.open, sizeof(NgramCount))
            for position in range(length):
                level.next_row[COUNTS_COLUMNS + position] = self.words[position]
            level.next_row += COUNTS_COLUMNS + length
        self.open_length = shared
