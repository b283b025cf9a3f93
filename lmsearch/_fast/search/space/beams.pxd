from libcpp.vector cimport vector

from ..core cimport NONE, Index, PairMap, Range
from ..forest cimport Token
from ..lm cimport State

cdef enum:
    NO_RUN = 0  # The run of no words.
    USUAL_GAPS = 2  # Of a hierarchical rule.

# One way to make a hypothesis from others, which are its tails.
#
# Mostly it is a rule, with a tail for each child. But a search may build an edge a piece at a time.
# Then each backpointer spells its tails in order and then a run of words, and only the last names
# the rule. So does the one that takes a hypothesis as a whole sentence, with no rule at all.
cdef struct Backpointer:
    double score
    Index rule  # Or NONE.
    Index cell
    Index tails  # Where they start in `Beams.tails`.
    Index arity
    Index run  # In `Beams.runs`, or NONE if it spells what its rule does.
    Index next  # Another backpointer of the same hypothesis, or NONE.

cdef struct Hypothesis:
    double score  # That of its best backpointer.
    State state
    Index feature_state  # Numbers the states of the stateful features, or is NO_FEATURE_STATE.
    Index backpointers


cdef class Beams:
    cdef vector[Hypothesis] hypotheses  # Each beam is a range of these, best first.
    cdef vector[Backpointer] backpointers
    cdef vector[Index] tails
    cdef vector[Index] outcomes  # By backpointer, as far as the last that features have scored.
    cdef vector[Range] runs  # In `run_tokens`.
    cdef vector[Token] run_tokens
    cdef PairMap by_state  # For the beam being filled.
    cdef PairMap by_feature_state  # (the first hypothesis with a state, a feature state) -> one.
    cdef bint recombine
    cdef double best  # The highest score in the beam being filled.
    cdef Index first, first_backpointer, first_tail  # Where the finished beams end in the arrays.
    cdef readonly size_t pops, recombinations

    cdef int begin(self, size_t expected, bint recombine) except -1 nogil
    cdef int add(
        self, Backpointer backpointer, State state, Index feature_state, const Index* tails
    ) except -1 nogil
    cdef int attach(
        self, Index hypothesis, Backpointer backpointer, const Index* tails
    ) except -1 nogil
    cdef int note_outcome(self, Index outcome) except -1 nogil
    cdef Py_ssize_t add_run(self, const Token* tokens, size_t count) except -1 nogil
    cdef Range finish(self) noexcept nogil


cdef class LazyBeams:
    cdef int write(self, Index hypothesis) except -1


cdef inline Backpointer make_backpointer(
    double score, Index rule, Index cell, Index arity, Index run
) noexcept nogil:
    return Backpointer(score, rule, cell, 0, arity, run, NONE)
