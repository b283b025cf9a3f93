from libcpp.vector cimport vector

from .basics cimport Index, Range
from .pair_map cimport PairMap
from .state cimport State

cdef enum:
    NO_FEATURE_STATE = 0

# One way to make a hypothesis: an edge, and a hypothesis for each of its children.
cdef struct Arc:
    double score
    Index rule  # NONE if the arc only adds the missing sentence markers.
    Index cell
    Index children  # Where they start in `Beams.arc_children`.
    Index arity
    Index next  # Another arc of the same hypothesis, or NONE.

cdef struct Hypothesis:
    double score  # That of its best arc.
    State state
    Index feature_state  # Numbers the states of the stateful features, or is NO_FEATURE_STATE.
    Index arcs


cdef class Beams:
    cdef vector[Hypothesis] hypotheses  # Each beam is a range of these, best first.
    cdef vector[Arc] arcs
    cdef vector[Index] arc_children
    cdef PairMap by_state  # For the beam being filled.
    cdef PairMap by_feature_state  # (the first hypothesis with a state, a feature state) -> one.
    cdef bint recombine
    cdef double best  # The highest score in the beam being filled.
    cdef Index first, first_arc, first_child  # Where the finished beams end in the three arrays.
    cdef readonly size_t pops, recombinations

    cdef int begin(self, size_t expected, bint recombine) except -1 nogil
    cdef int add(
        self, Arc arc, State state, Index feature_state, const Index* children
    ) except -1 nogil
    cdef Range finish(self) noexcept nogil
