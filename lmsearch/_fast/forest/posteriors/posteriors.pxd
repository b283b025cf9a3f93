cimport cython
from libcpp.vector cimport vector

from ..core cimport Index, Interrupts

cdef struct EdgeNumber:
    Index cell
    Index bundle
    Index rule


@cython.final
cdef class InsideOutside:
    cdef readonly Graph graph
    cdef readonly Index root
    cdef double scale  # Turns a score into a natural log.
    cdef vector[double] rule_scores
    cdef vector[double] rule_sums  # At the first rule of each bundle: the log of their total.
    cdef vector[char] is_summed  # Whether that has been worked out.
    cdef vector[double] rule_shares  # Of that total.
    cdef vector[double] inside  # By cell: the log of its derivations' total.
    cdef vector[double] bundle_shares  # Of that total.
    cdef vector[double] cell_uses, rule_uses  # Expected.
    cdef Interrupts interrupts

    cdef int take_scores(self, const double* scores) except -1 nogil
    cdef double sum_cell(self, Range some) except? -1 nogil
    cdef void sum_rules(self, Range rules) noexcept nogil
    cdef int check_is_dead(self, Index bundle) except -1 nogil
    cdef int go_down(self) except -1 nogil
