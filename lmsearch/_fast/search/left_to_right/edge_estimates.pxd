from libcpp.vector cimport vector

from ..core cimport Index, Interrupts
from ..forest cimport Deficits, Outline

# An edge that has been read. As it passes down its cell's trie, it sheds its symbols.
cdef struct TargetEdge:
    double estimate  # Of the symbols that it has left, and its own score.
    double own_score  # All but its children's scores and the model's.
    const TargetSymbol* symbols
    const Index* children  # Only while the graph stands still.
    Index charges  # Where those of its symbols start.
    Index bundle, table
    Index advance  # The part of its cell's size that its children and its runs so far leave.
    Index next  # Another edge that waits at the same place, or NONE.

# The best of a bundle's edges that have not been read.
cdef struct Unread:
    double promise  # Infinitely low if there is none.
    Index rank
    Index size  # Of the children together.


cdef class EdgeEstimates:
    cdef Outline outline
    cdef readonly Deficits deficits
    cdef Junctions junctions
    cdef bint has_sizes
    cdef TargetSymbol[5] markers  # Each as a run of its own.
    cdef vector[double] inside  # By cell: the estimate of its best edge.
    cdef vector[Index] sizes  # By cell.
    cdef vector[Index] fresh  # By cell: the first of the edges that its trie lacks, or NONE.
    cdef vector[TargetEdge] edges
    cdef vector[double] charges  # By symbol: its estimate, with that of the junction before it.
    cdef vector[Unread] unread  # By bundle.
    cdef Interrupts interrupts

    cdef double begin_cell(self, Index cell) noexcept nogil
    cdef double read_cell(self, Index cell, double least) except? -1 nogil
    cdef int read_bundle(self, Index cell, Index bundle, double least) except -1 nogil
    cdef inline int estimate(self, TargetEdge* edge, Index cell) except -1 nogil
    cdef inline float deposit(self, Index cell, const TargetSymbol* end) noexcept nogil
    cdef double best_fresh(self, Index cell) noexcept nogil
    cdef int keep_ends(self, Index cell) except -1 nogil
