from libcpp.vector cimport vector

from ..core cimport Index, Range, Word
from ..forest cimport Token
from ..lm cimport StreamScorer, WordScore

cdef enum:
    END_TOKEN = 0x7fffffff  # Follows each target side.
    SILENT_TOKEN = 0x7ffffffe  # Stands for an empty one, so that no call ends where it began.

cdef struct TargetSymbol:
    Token token
    Index rule  # At an END_TOKEN, the one that ends.
    float estimate  # What the word was charged, in log10.


cdef class WordEstimates(RuleScores):
    # A rule's start at its `ScoredRule.pieces`. Other threads read them, so they never move.
    cdef vector[TargetSymbol] symbols
    cdef size_t ranked_symbols
    cdef double bonus
    cdef StreamScorer stream_scorer
    cdef vector[Range] waiting  # Bundles to be ranked. Each notes its place here in its first rule.
    cdef size_t waiting_rules
    cdef vector[Word] stream
    cdef vector[WordScore] scores

    cdef bint is_waiting(self, Range rules) noexcept nogil
    cdef int score_words(self, vector[Range]& bundles) except -1 nogil
    cdef const WordScore* take_scores(self, Index rule, const WordScore* score) except NULL nogil
