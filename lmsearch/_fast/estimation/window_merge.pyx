"""Merges sorted runs of windows, each of which arrives a piece at a time."""

cimport cython
from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from ..core cimport Index, address

import numpy as np

cdef struct Cursor:
    const uint32_t* row
    const uint32_t* end
    Index run


@cython.final
cdef class WindowMerger:
    """A window that several runs hold comes out once for each."""

    cdef list runs  # Iterators over arrays of rows, none empty.
    cdef list pieces  # Keeps alive the array that each cursor points into.
    cdef vector[Cursor] heap  # Lowest row first.
    cdef size_t width

    def __cinit__(self, runs, size_t order):
        cdef Cursor cursor
        cdef size_t slot
        self.runs = list(runs)
        self.pieces = [None] * len(self.runs)
        self.width = order + EXTRA_COLUMNS
        for run in range(len(self.runs)):
            cursor.run = run
            if self.refill(&cursor):
                self.heap.push_back(cursor)
        for slot in reversed(range(self.heap.size())):
            self.sink(slot)

    def take(self, size_t most):
        """The next rows, which are fewer than `most` only at the end."""
        rows = np.empty((most, self.width), np.uint32)
        cdef uint32_t* out = <uint32_t*>address(rows, "uint32", rows.size)
        cdef size_t count = 0
        with nogil:
            while count < most and not self.heap.empty():
                self.pop(out + count * self.width)
                count += 1
        return rows[:count]

    cdef inline int pop(self, uint32_t* out) except -1 nogil:
        cdef Cursor* top = self.heap.data()
        cdef size_t column
        for column in range(self.width):
            out[column] = top.row[column]
        top.row += self.width
        if top.row == top.end and not self.refill(top):
            top[0] = self.heap.back()
            self.heap.pop_back()
        if not self.heap.empty():
            self.sink(0)
        return 0

    cdef bint refill(self, Cursor* cursor) except -1 with gil:
        piece = self.pieces[cursor.run] = next(self.runs[cursor.run], None)
        if piece is None:
            return False
        cdef size_t columns = len(piece) * self.width
        cursor.row = <const uint32_t*>address(piece, "uint32", max(columns, self.width))
        cursor.end = cursor.row + columns
        return True

    cdef inline void sink(self, size_t hole) noexcept nogil:
        cdef Cursor* heap = self.heap.data()
        cdef Cursor moving = heap[hole]
        cdef size_t child = 2 * hole + 1
        while child < self.heap.size():
            if child + 1 < self.heap.size():
                child += self.precedes(heap[child + 1].row, heap[child].row)
            if not self.precedes(heap[child].row, moving.row):
                break
            heap[hole] = heap[child]
            hole = child
            child = 2 * hole + 1
        heap[hole] = moving

    cdef inline bint precedes(self, const uint32_t* one, const uint32_t* other) noexcept nogil:
        cdef size_t column = 0
        while column + EXTRA_COLUMNS < self.width and one[column] == other[column]:
            column += 1
        return one[column] < other[column]
