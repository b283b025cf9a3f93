"""Lays out the n-grams of one order as a probing table."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memmove

from .arrays cimport address
from .basics cimport PREFETCH_DISTANCE, Index, Word, as_index, prefetch
from .interrupts cimport Interrupts
from .probing cimport EMPTY_KEY, PROB_CELL, Table, home_of, key_at, key_of, set_key

import numpy as np

ROWS_PER_NGRAM = 1.25
SPARE_ROWS = 64  # For the keys whose homes are near the end.

cdef struct Source:
    size_t count
    const Index* suffixes
    const Word* firsts
    const uint8_t* extends


def lay_out(suffixes, firsts, extends, columns):
    """Returns the rows, how many of them are homes, and each n-gram's row.

    The n-grams must differ. `columns` are the float arrays that follow the key.
    """
    cdef Source source
    cdef Table table
    source.count = len(firsts)
    source.suffixes = <const Index*>address(suffixes, "uint32", source.count)
    source.firsts = <const Word*>address(firsts, "uint32", source.count)
    source.extends = <const uint8_t*>address(extends, "uint8", source.count)
    table.width = PROB_CELL + len(columns)
    table.homes = int(source.count * ROWS_PER_NGRAM) + 1
    spare = SPARE_ROWS
    while True:
        rows = np.full((as_index(table.homes + spare), table.width), 0xFFFFFFFF, np.uint32)
        table.cells = <uint32_t*>address(rows, "uint32", rows.size)
        if insert_keys(&table, len(rows), &source):
            break
        spare *= 8
    handles = np.empty(source.count, np.uint32)
    fill_values(&table, len(rows), columns, handles)
    return rows, table.homes, handles


cdef bint insert_keys(const Table* table, size_t row_count, const Source* source) except -1:
    """Gives each key a row, with the n-gram's number for a value. False if the rows run out."""
    cdef const uint32_t* last = table.cells + table.width * (row_count - 1)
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


cdef inline void insert_key(const Table* table, const Source* source, Index ngram) noexcept nogil:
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
    row[PROB_CELL] = ngram


cdef int fill_values(const Table* table, size_t row_count, columns, handles) except -1:
    """Replaces each row's n-gram number with its values, and notes the row in `handles`."""
    cdef size_t count = len(handles)
    cdef Index* rows_of = <Index*>address(handles, "uint32", count)
    cdef const uint32_t* values[3]
    cdef size_t row, column, ngram
    cdef uint32_t* cells
    for column in range(table.width - PROB_CELL):
        values[column] = <const uint32_t*>address(columns[column], "float32", count)
    with nogil:
        for row in range(row_count):
            cells = table.cells + table.width * row
            if key_at(cells) != EMPTY_KEY:
                rows_of[cells[PROB_CELL]] = row
        for ngram in range(count):
            cells = table.cells + table.width * rows_of[min(ngram + PREFETCH_DISTANCE, count - 1)]
            prefetch(cells + PROB_CELL)
            cells = table.cells + table.width * rows_of[ngram]
            for column in range(table.width - PROB_CELL):
                cells[PROB_CELL + column] = values[column][ngram]
    return 0
