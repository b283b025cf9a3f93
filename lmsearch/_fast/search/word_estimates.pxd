from libcpp.vector cimport vector

from ..core cimport Index, Range, Word
from ..lm cimport StreamScorer, WordScore


cdef class WordEstimates(RuleScores):
    cdef vector[float] of_token  # Parallel to the table's tokens. In log10, before the weight.
    cdef double bonus
    cdef StreamScorer stream_scorer
    cdef vector[Range] waiting  # Bundles whose words are in `stream`.
    cdef vector[Word] stream
    cdef size_t waiting_words
    cdef vector[WordScore] scores

    cdef bint is_waiting(self, Range rules) noexcept nogil
    cdef const WordScore* take_scores(self, Index rule, const WordScore* score) except NULL nogil
