from cpython.ref cimport PyObject
from libcpp.vector cimport vector

from ..core cimport Index, Interrupts


cdef class Deficits:
    cdef Outline outline
    cdef vector[PyObject*] rankings  # A RuleRanking for each of the outline's tables.
    cdef tuple keep_alive
    cdef vector[double] of_bundle, of_cell  # Infinite where there is no derivation.
    cdef Interrupts interrupts

    cdef double estimate(self, Index bundle) noexcept nogil
    cdef int go_down(self, const double* inside) except -1 nogil


cdef inline const ScoredRule* ranked_rules(Deficits deficits, Index table) noexcept nogil:
    return (<RuleRanking>deficits.rankings[table]).sorted.data()
