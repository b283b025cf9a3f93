from ..core cimport Index, Word

cdef struct NgramRow:
    Index suffix  # Rows of the next shorter n-grams, or NONE while they are not known.
    Index prefix
    Word first
    float prob
    float backoff

cdef enum:
    BUCKET_ROWS = 5

# One cache line. A full bucket overflows into the next.
cdef struct RowBucket:
    Index[BUCKET_ROWS] suffixes
    Word[BUCKET_ROWS] firsts
    Index[BUCKET_ROWS] rows
    Index count

# The n-grams of one length so far, and a hash table of them.
cdef struct Shelf:
    Word* firsts
    Index* suffixes
    Index* prefixes
    float* probs
    float* backoffs
    size_t count, capacity
    size_t claimed  # By the file's header.
    RowBucket* buckets
    size_t bucket_count


cdef class NgramBuilder:
    cdef object zeros
    cdef list columns, bucket_arrays  # What the shelves point into.
    cdef Shelf[MAX_ORDER + 1] shelves  # By length.

    cdef int expect(self, int length, size_t count) except -1
    cdef int grow(self, int length) except -1
    cdef void link(self, int length, const Word* words, NgramRow* rows, size_t count) noexcept nogil
    cdef Py_ssize_t add_row(self, int length, const NgramRow* row) except -1 nogil
    cdef Py_ssize_t ensure(self, const Word* words, int length) except -1 nogil
