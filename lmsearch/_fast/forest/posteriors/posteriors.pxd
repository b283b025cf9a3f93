from libcpp.vector cimport vector

from ..core cimport Index, Interrupts

cdef struct EdgeNumber:
    Index cell
    Index bundle
    Index rule


cdef class InsideOutside:
    cdef readonly Graph graph
    cdef readonly Index root
    cdef double scale  # Turns a score into a natural log.
    cdef vector[double] rule_scores
    cdef vector[double] rule_sums  # At the first rule of each bundle: the log of their total.
    cdef vector[double] inside  # By cell.
    cdef vector[double] bundle_inside
    cdef vector[double] cell_uses, rule_uses  # Expected.
    cdef vector[size_t] first_edges  # By bundle.
    cdef vector[double] edge_uses
    cdef Interrupts interrupts

    cdef double sum_of_rules(self, Index bundle) noexcept nogil
    cdef int go_up(self) except -1 nogil
    cdef int go_down(self) except -1 nogil
