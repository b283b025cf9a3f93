from libcpp.vector cimport vector

from ..core cimport Index, PairMap, Word

cdef enum:
    LISTED_BATCH = 128

cdef struct NgramRow:
    Index suffix  # Rows of the next shorter n-grams.
    Index prefix
    Word first
    float prob
    float backoff

cdef struct Listed:
    Word[MAX_ORDER] words
    float prob
    float backoff
    size_t line


cdef class NgramBuilder:
    cdef vector[vector[NgramRow]] rows  # By length.
    cdef vector[PairMap] indexes  # By length: (suffix, first word) -> row.

    cdef int expect(self, int length, size_t count) except -1
    cdef int add_batch(
        self, int length, const Listed* batch, size_t count, Index* found
    ) except -1
    cdef void find_suffixes(
        self, int length, const Listed* batch, size_t count, Index* suffixes
    ) noexcept
    cdef Py_ssize_t add_row(self, int length, NgramRow row) except -1
    cdef Py_ssize_t ensure(self, const Word* words, int length) except -1
