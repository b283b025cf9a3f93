from libcpp.vector cimport vector

from ..core cimport Heap, Index, PairMap, Range
from ..lm cimport State

cdef enum:
    WIDE_ARITY = 9  # An edge with this many children is built a child at a time.

# A rule's last backpointer, which waits for the cell's own beam.
cdef struct Finished:
    Backpointer backpointer
    State state
    Index outcome  # Of the stateful features, or NONE.
    Index[2] tails


cdef class WideEdges:
    cdef Space space
    cdef Heap rules  # Items are (bundle, position in `RuleScores.sorted`).
    cdef Heap pairs  # Items are (a hypothesis of the piece so far, one of the next child).
    cdef vector[Finished] finished
    cdef PairMap feature_states  # (those of a piece, that of the next child) -> those of both.

    cdef int build(self, size_t beam) except -1 nogil
    cdef int keep_best(self, size_t beam) except -1 nogil
    cdef void trim(self, Range* hypotheses, size_t beam) noexcept nogil
    cdef int build_rule(self, Index bundle, Index position, size_t beam) except -1 nogil
    cdef Py_ssize_t next_run(self, Index* token, Index end) except -1 nogil
    cdef int extend(
        self, Range before, Range child, State words, Backpointer way, size_t beam
    ) except -1 nogil
    cdef double join_pair(self, const Index* tails, State words, State* state) except? -1 nogil
    cdef int push_pair(self, Index before, Index child, State words) except -1 nogil
    cdef bint keep_pair(
        self, const Index* tails, State words, Backpointer way
    ) except -1 nogil
