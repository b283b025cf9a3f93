from libcpp.vector cimport vector

from .basics cimport Index, Range
from .pair_map cimport PairMap
from .state cimport State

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
    Index arcs


cdef class Beams:
    cdef vector[Hypothesis] hypotheses  # Each beam is a range of these, best first.
    cdef vector[Arc] arcs
    cdef vector[Index] arc_children
    cdef PairMap by_state  # For the beam being filled.
    cdef Index first, first_arc, first_child  # Where the finished beams end in the three arrays.
    cdef readonly size_t pops, recombinations

    cdef int begin(self, size_t expected) except -1 nogil
    cdef int add(self, Arc arc, State state, const Index* children) except -1 nogil
    cdef Range finish(self) noexcept nogil
