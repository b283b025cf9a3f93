from libc.stdint cimport uint8_t
from libcpp.vector cimport vector

from ..core cimport Index, Interrupts, Word

cdef extern from *:
    const Word BOUNDARY "UINT32_MAX"  # Stands between sentences. No n-gram crosses it.

cdef struct WordScore:
    float prob  # Of the longest n-gram that ends at the word.
    float backoff  # The backoffs of the longer contexts, summed.
    uint8_t length  # Of that n-gram.


cdef class StreamScorer:
    cdef Store store
    cdef bint with_rests  # Whether an n-gram that reaches back to a BOUNDARY gets its rest cost.
    cdef vector[Index] positions  # Where the n-grams being looked up end.
    cdef vector[Query] queries
    cdef vector[Entry] entries
    cdef vector[WordScore] window
    cdef Interrupts interrupts

    cdef int score(self, const Word* words, size_t count, WordScore* scores) except -1 nogil
    cdef int score_window(self, const Word* words, size_t count) except -1 nogil
    cdef void record(self, int length, size_t count) noexcept nogil
    cdef void use_rests(self, const Word* words, int length, size_t count) noexcept nogil
    cdef size_t lengthen(self, const Word* words, int length, size_t count) noexcept nogil
