from libcpp.vector cimport vector

from ..core cimport Index, Range, Word
from ..forest cimport Token, is_gap
from ..lm cimport StreamScorer, WordScore

cdef enum:
    END_TOKEN = 0x7fffffff  # Follows each target side.
    SILENT_TOKEN = 0x7ffffffe  # Stands for an empty one, so that no call ends where it began.
    MOST_DEFICIT = 3  # In log10. A junction seldom makes up for more, or is expected to cost more.

cdef struct TargetSymbol:
    Token token
    # At an END_TOKEN, the rule that ends. In a run, a hash of its words that is no cell's number.
    Index key
    float estimate  # In log10, what the word was charged. At an END_TOKEN, see `going_on`.


cdef class WordEstimates(RuleScores):
    # A rule's start at its `ScoredRule.pieces`. Other threads read them, so they never move.
    cdef vector[TargetSymbol] symbols
    cdef size_t ranked_symbols
    cdef vector[float] goings_on  # By token; infinite until needed.
    cdef StreamScorer stream_scorer
    cdef vector[Range] waiting  # Bundles to be ranked. Each notes its place here in its first rule.
    cdef size_t waiting_rules
    cdef vector[Word] stream
    cdef vector[WordScore] scores

    cdef bint is_waiting(self, Range rules) noexcept nogil
    cdef float going_on(self, Token token) except? -1 nogil
    cdef int score_words(self, vector[Range]& bundles) except -1 nogil
    cdef const WordScore* take_scores(self, Index rule, const WordScore* score) except NULL nogil


cdef inline bint is_in_run(const TargetSymbol* symbol) noexcept nogil:
    return not is_gap(symbol.token) and symbol.token != END_TOKEN
