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
    cdef vector[double] rule_shares  # Of that total.
    cdef vector[double] inside  # By cell: the log of its derivations' total.
    cdef vector[double] bundle_shares  # Of that total.
    cdef vector[double] cell_uses, rule_uses  # Expected.
    cdef Interrupts interrupts

    cdef double log_of(self, Index rule) except? -1 nogil
    cdef double sum_of_rules(self, Range rules) except? -1 nogil
    cdef double sum_cell(self, Range bundles) except? -1 nogil
    cdef int go_down(self) except -1 nogil
