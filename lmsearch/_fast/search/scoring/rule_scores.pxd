from libcpp.vector cimport vector

from ..core cimport Index, Range, Word
from ..forest cimport RuleRanking, RuleTable, ScoredRule, Token
from ..lm cimport FragmentScorer, State

# A run of words in a rule. A rule with n gaps has n + 1, any of which may be empty.
cdef struct Piece:
    State words
    Index child  # Fills the gap after the words; NONE in the last piece.

cdef struct ComputedWeights:
    double language_model
    double unknown_word  # Unless the store is joint, and has a weight for each member.
    double word
    double marker

# What the computed features need to know of some words.
cdef struct Tally:
    double log_prob
    size_t words
    size_t markers
    double unknown_cost  # Weighted.


cdef class RuleScores(RuleRanking):
    cdef RuleTable table
    cdef FragmentScorer scorer
    cdef ComputedWeights computed
    cdef vector[double] weights  # By feature number.
    cdef vector[Word] model_words  # By token; NONE until needed.
    cdef vector[char] ready  # At the first rule of each bundle.
    cdef vector[Piece] pieces  # A rule's start at its `ScoredRule.pieces`.
    cdef JointStore joint  # The scorer's store, if it is one.
    cdef object named_weights
    cdef FeatureSet features  # The stateful ones, or None.

    cdef int catch_up(self) except -1 nogil
    cdef int read_weights(self) except -1
    cdef int prepare(self, Range rules) except -1 nogil
    cdef void rank(self, Range rules) noexcept nogil
    cdef int score_rule(self, Index rule, ScoredRule* scored) except -1 nogil
    cdef double total(self, Index rule, const Tally* tally) except? -1 nogil
    cdef int append(self, State* state, Token token, Tally* tally) except -1 nogil
    cdef Py_ssize_t model_word(self, Token token) except -1 nogil
    cdef void count(self, Token token, Tally* tally) noexcept nogil
    cdef double weigh(self, const Tally* tally) noexcept nogil


cdef inline const Piece* pieces_of(RuleScores rules, Index position) noexcept nogil:
    """The pieces of the rule at a position in `sorted`."""
    return &rules.pieces[rules.sorted[position].pieces]
