from libcpp.vector cimport vector

from ..core cimport Index, Interrupts


cdef class Deficits:
    cdef Outline outline
    cdef RuleRanking shared, own  # For the outline's two tables.
    cdef vector[double] of_bundle, of_cell  # Infinite where there is no derivation.
    cdef vector[double] inside  # By cell: the score of its best derivation.
    cdef Interrupts interrupts

    cdef double estimate(self, Index bundle) except? -1 nogil
    cdef int go_up(self) except -1 nogil
    cdef int go_down(self) except -1 nogil
