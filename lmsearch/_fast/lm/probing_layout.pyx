"""Lays out the n-grams of one order as a probing table."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memmove

from ..core cimport PREFETCH_DISTANCE, Index, Interrupts, Word, address, as_index, prefetch

import numpy as np

cdef double ROWS_PER_NGRAM = 1.25
cdef object SPARE_ROWS = 64  # For the keys whose homes are near the end.

cdef struct NgramKeys:
    size_t count
    const Index* suffixes
    const Word* firsts
    const uint8_t* extends


def lay_out(suffixes, firsts, extends, columns):
    """Returns the rows, how many of them are homes, and each n-gram's row.

    The n-grams must differ. `columns` are the float arrays that follow the key.
    """
    cdef NgramKeys source
    cdef ProbingView table
    source.count = len(firsts)
    source.suffixes = <const Index*>address(suffixes, "uint32", source.count)
    source.firsts = <const Word*>address(firsts, "uint32", source.count)
    source.extends = <const uint8_t*>address(extends, "uint8", source.count)
    table.width = PROB_COLUMN + len(columns)
    table.homes = int(source.count * ROWS_PER_NGRAM) + 1
    spare = SPARE_ROWS
    while True:
        rows = np.full((as_index(table.homes + spare), table.width), 0xFFFFFFFF, np.uint32)
        table.data = <uint32_t*>address(rows, "uint32", rows.size)
        if insert_keys(&table, len(rows), &source):
            break
        spare *= 8
    handles = np.empty(source.count, np.uint32)
    fill_values(&table, len(rows), columns, handles)
    return rows, table.homes, handles


cdef bint insert_keys(
    const ProbingView* table, size_t row_count, const NgramKeys* source
) except -1:
    """Gives each key a row, with the n-gram's number for a value. False if the rows run out."""
    cdef const uint32_t* last = table.data + table.width * (row_count - 1)
    cdef Interrupts interrupts
    cdef size_t ngram, ahead
    cdef uint32_t* row
    with nogil:
        for ngram in range(source.count):
            interrupts.tick()
            ahead = min(ngram + PREFETCH_DISTANCE, source.count - 1)
            row = home_of(table, key_of(source.suffixes[ahead], source.firsts[ahead]))
            prefetch(row)
            prefetch(row + 4 * table.width)
            insert_key(table, source, ngram)
            if key_at(last) != EMPTY_KEY:
                return False
    return True


cdef inline void insert_key(
    const ProbingView* table, const NgramKeys* source, Index ngram
) noexcept nogil:
    cdef uint64_t key = key_of(source.suffixes[ngram], source.firsts[ngram])
    cdef uint32_t* row = home_of(table, key)
    while key_at(row) < key:
        row += table.width
    cdef uint32_t* empty = row
    while key_at(empty) != EMPTY_KEY:
        empty += table.width
    if empty != row:
        memmove(row + table.width, row, (empty - row) * sizeof(uint32_t))
    set_key(row, key | source.extends[ngram])
    row[PROB_COLUMN] = ngram


cdef int fill_values(const ProbingView* table, size_t row_count, columns, handles) except -1:
    """Replaces each row's n-gram number with its values, and notes the row in `handles`."""
    cdef size_t count = len(handles)
    cdef Index* rows_of = <Index*>address(handles, "uint32", count)
    cdef const uint32_t* values[3]
    cdef size_t row, column, ngram
    cdef uint32_t* data
    for column in range(table.width - PROB_COLUMN):
        values[column] = <const uint32_t*>address(columns[column], "float32", count)
    with nogil:
        for row in range(row_count):
            data = table.data + table.width * row
            if key_at(data) != EMPTY_KEY:
                rows_of[data[PROB_COLUMN]] = row
        for ngram in range(count):
            data = table.data + table.width * rows_of[min(ngram + PREFETCH_DISTANCE, count - 1)]
            prefetch(data + PROB_COLUMN)
            data = table.data + table.width * rows_of[ngram]
            for column in range(table.width - PROB_COLUMN):
                data[PROB_COLUMN + column] = values[column][ngram]
    return 0
