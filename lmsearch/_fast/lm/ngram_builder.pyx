"""Links n-grams, given shortest first, to their prefixes and suffixes, adding any that lack."""

from ..core cimport NONE, as_index, copy_into, prefer_huge_pages, prefetch

import numpy as np

cdef enum:
    MOST_EXPECTED_ROWS = 1 << 23  # A count in a header is only a claim; beyond this, tables grow.

cdef object NGRAM_ROW = np.dtype(
    [("suffix", "u4"), ("prefix", "u4"), ("first", "u4"), ("prob", "f4"), ("backoff", "f4")]
)


cdef class NgramBuilder:
    """The row of a unigram is its word's number; the caller fills `rows[1]` itself."""

    def __cinit__(self, int order):
        self.rows.resize(order + 1)
        self.indexes.resize(order + 1)

    def finish(self):
        """An array of `NGRAM_ROW` for each length from 1. The builder is left empty."""
        self.indexes.clear()
        levels = []
        while self.rows.size() > 1:
            level = np.empty(self.rows.back().size(), NGRAM_ROW)
            copy_into(level.view(np.uint8), self.rows.back().data())
            levels.append(level)
            self.rows.pop_back()
        return levels[::-1]

    cdef int expect(self, int length, size_t count) except -1:
        """Call before adding n-grams of this length."""
        count = min(count, <size_t>MOST_EXPECTED_ROWS)
        self.indexes[length].reset(count)
        self.rows[length].reserve(count)
        prefer_huge_pages(self.rows[length].data(), count * sizeof(NgramRow))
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
            prefetch(&self.rows[length - 1][found[i]])
            self.indexes[length].expect(new[i].suffix, new[i].first)
        if length > 2:
            for i in range(count):
                found[i] = self.rows[length - 1][new[i].suffix].prefix  # The middle words.
                self.indexes[length - 1].expect(found[i], new[i].first)
        for i in range(count):
            row = &new[i]
            if length > 2:
                row.prefix = self.indexes[length - 1].get(found[i], row.first)
            if row.prefix == NONE:
                row.prefix = self.ensure(batch[i].words, length - 1)
            found[i] = self.add_row(length, row[0])
        return 0

    cdef void find_suffixes(
        self, int length, const Listed* batch, size_t count, Index* suffixes
    ) noexcept:
        """Grows all the suffixes a word at a time, so that their cache misses overlap."""
        cdef int known
        cdef size_t i
        for i in range(count):
            suffixes[i] = batch[i].words[length - 1]
        for known in range(2, length):
            for i in range(count):
                self.indexes[known].expect(suffixes[i], batch[i].words[length - known])
            for i in range(count):
                suffixes[i] = self.indexes[known].get(suffixes[i], batch[i].words[length - known])

    cdef Py_ssize_t add_row(self, int length, NgramRow row) except -1:
        cdef Index fresh = as_index(self.rows[length].size())
        cdef Index index = self.indexes[length].setdefault(row.suffix, row.first, fresh)
        if index == fresh:
            self.rows[length].push_back(row)
        return index

    cdef Py_ssize_t ensure(self, const Word* words, int length) except -1:
        """The n-gram's row. If it was pruned, it is added with the score that backing off gives."""
        if length == 1:
            return words[0]
        cdef Index suffix = self.ensure(words + 1, length - 1)
        cdef Index index = self.indexes[length].get(suffix, words[0])
        if index != NONE:
            return index
        cdef Index prefix = self.ensure(words, length - 1)
        cdef float prob = self.rows[length - 1][prefix].backoff + self.rows[length - 1][suffix].prob
        return self.add_row(length, NgramRow(suffix, prefix, words[0], prob, 0))
