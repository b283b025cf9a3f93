"""Reads the trie of version 1 of `.lms`, which is sorted."""

from libc.stdint cimport uint32_t

from ..core cimport GOLDEN, NONE, Range, address

import numpy as np


cpdef uint32_t key_multiplier(int key_bits) noexcept nogil:
    """Odd, so that multiplying by it permutes the numbers of this many bits."""
    return GOLDEN >> 32 >> (32 - key_bits) | 1


cdef class TrieLookupV1(StagedStore):
    cdef TrieLevel[MAX_ORDER + 1] by_length
    cdef readonly tuple tables

    def __cinit__(self, Vocabulary vocabulary not None, tables):
        self.vocabulary = vocabulary
        self.tables = tuple(tables)
        self.order = len(self.tables)
        if not 1 <= self.order <= MAX_ORDER or self.tables[0].count != len(vocabulary):
            raise ValueError("the tables do not fit the vocabulary")
        for length, table in enumerate(self.tables, 1):
            self.by_length[length] = view_level(table, self.by_length[length - 1].count)

    def unpack(self, int length):
        """A level's keys, and where each suffix's extensions start among them."""
        if not 2 <= length <= self.order:
            raise IndexError("no such level")
        cdef const TrieLevel* level = &self.by_length[length]
        keys = np.empty(level.count, np.uint32)
        starts = np.empty(self.by_length[length - 1].count + 1, np.uint32)
        cdef uint32_t* out = <uint32_t*>address(keys, "uint32", 0)
        cdef size_t row
        for row in range(level.count):
            out[row] = key_in(level, row)
        out = <uint32_t*>address(starts, "uint32", 0)
        for row in range(len(starts)):
            out[row] = pointers_at(&level.starts, row).begin
        return keys, starts

    cdef int find_unigrams(self, size_t count, const Query* queries, Entry* found) except -1 nogil:
        cdef size_t i
        for i in range(count):
            read_trie_row(&self.by_length[1], queries[i].first, &found[i])
        return 0

    cdef int find_batch(
        self, int length, size_t count, const Query* queries, Entry* entries
    ) except -1 nogil:
        find_sorted(&self.by_length[length], count, queries, entries)
        return 0


cdef void find_sorted(
    const TrieLevel* level, size_t count, const Query* queries, Entry* entries
) noexcept nogil:
    cdef KeySearch[STAGED_BATCH] searches
    cdef size_t i
    for i in range(count):
        expect_block(&level.starts, queries[i].suffix)
    for i in range(count):
        expect_lows(&level.starts, queries[i].suffix)
    for i in range(count):
        begin_search(level, queries[i], &searches[i])
    run_searches(level, searches, count)
    for i in range(count):
        if searches[i].rows.begin < searches[i].rows.end:
            read_trie_row(level, searches[i].guess, &entries[i])
        else:
            entries[i].handle = NONE


cdef inline void begin_search(
    const TrieLevel* level, Query query, KeySearch* search
) noexcept nogil:
    search.rows = pointers_at(&level.starts, query.suffix)
    search.rows.end = min(search.rows.end, level.count)
    search.rows.begin = min(search.rows.begin, search.rows.end)
    search.keys = Range(0, 1 << level.key_bits)
    search.key = query.first * key_multiplier(level.key_bits) & (search.keys.end - 1)


cdef inline void read_trie_row(const TrieLevel* level, size_t row, Entry* entry) noexcept nogil:
    entry.handle = row
    entry.extends = read_bits(level.rows, row * level.row_bits + level.key_bits, level.extends_bits)
    entry.prob = value_in(level, row, &level.prob)
    entry.backoff = value_in(level, row, &level.backoff)
    entry.rest = value_in(level, row, &level.rest)
