from ..core cimport Index, Word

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


cdef struct RowSlot:
    Index suffix
    Word first
    Index row_after  # One more than the row, so that an array of zeros is an empty table.

# The n-grams of one length so far, and a hash table of them.
cdef struct Shelf:
    NgramRow* rows
    size_t count, capacity
    RowSlot* slots
    size_t slot_count


cdef class NgramBuilder:
    cdef object zeros
    cdef list row_arrays, slot_arrays  # What the shelves point into.
    cdef Shelf[MAX_ORDER + 1] shelves  # By length.

    cdef int expect(self, int length, size_t count) except -1
    cdef int reserve(self, int length, size_t capacity) except -1
    cdef int add_batch(
        self, int length, const Listed* batch, size_t count, Index* found
    ) except -1
    cdef void find_suffixes(
        self, int length, const Listed* batch, size_t count, Index* suffixes
    ) noexcept
    cdef Py_ssize_t add_row(self, int length, NgramRow row) except -1
    cdef Py_ssize_t ensure(self, const Word* words, int length) except -1
