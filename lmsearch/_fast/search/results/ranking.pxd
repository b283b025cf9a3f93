from libcpp.vector cimport vector

from ..core cimport Heap, Index, PairMap

cdef cppclass Ranking:
    vector[Index] found  # Derivations, best first.
    Heap candidates
    Index last  # The last derivation popped, if its successors are still to be queued.

cdef struct Request:
    Index hypothesis
    Index rank


cdef class Ranker:
    cdef Space space
    cdef Beams beams
    cdef LazyBeams lazy_beams
    cdef bint unique
    cdef Derivations derivations
    cdef vector[Ranking] rankings
    cdef PairMap ranking_of  # By hypothesis.
    cdef vector[Request] requests

    cdef Ranking* ranking(self, Index hypothesis) except NULL
    cdef bint is_known(self, Index hypothesis, Index rank) except -1
    cdef int step(self, Index hypothesis) except -1
    cdef bint tails_known(self, Index derivation, bint successors) except -1
    cdef int queue_successors(self, Index hypothesis, Index derivation) except -1
    cdef int queue(self, Index hypothesis, double score, Index backpointer) except -1
    cdef int accept(self, Index hypothesis, Index derivation) except -1
    cdef Index first_movable(self, Index derivation) noexcept
    cdef Index arity_of(self, Index derivation) noexcept
    cdef Tail* tail_of(self, Index derivation, Index tail) noexcept
    cdef Index tail_hypothesis(self, Index derivation, Index tail) noexcept
