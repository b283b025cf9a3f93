from libcpp.vector cimport vector

from ..core cimport Index, PairMap, Range
from ..lm cimport State

cdef enum:
    NO_FEATURE_STATE = 0

# One way to make a hypothesis: an edge, and a hypothesis for each of its children.
cdef struct Backpointer:
    double score
    Index rule  # NONE if the backpointer only adds the missing sentence markers.
    Index cell
    Index children  # Where they start in `Beams.tails`.
    Index arity
    Index next  # Another backpointer of the same hypothesis, or NONE.

cdef struct Hypothesis:
    double score  # That of its best backpointer.
    State state
    Index feature_state  # Numbers the states of the stateful features, or is NO_FEATURE_STATE.
    Index backpointers


cdef class Beams:
    cdef vector[Hypothesis] hypotheses  # Each beam is a range of these, best first.
    cdef vector[Backpointer] backpointers
    cdef vector[Index] tails  # The hypotheses that backpointers point to.
    cdef PairMap by_state  # For the beam being filled.
    cdef PairMap by_feature_state  # (the first hypothesis with a state, a feature state) -> one.
    cdef bint recombine
    cdef double best  # The highest score in the beam being filled.
    cdef Index first, first_backpointer, first_tail  # Where the finished beams end in the arrays.
    cdef readonly size_t pops, recombinations

    cdef int begin(self, size_t expected, bint recombine) except -1 nogil
    cdef int add(
        self, Backpointer backpointer, State state, Index feature_state, const Index* children
    ) except -1 nogil
    cdef Range finish(self) noexcept nogil
