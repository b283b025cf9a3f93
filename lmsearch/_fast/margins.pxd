from libcpp.vector cimport vector

from .basics cimport Index
from .interrupts cimport Interrupts
from .outline cimport Outline
from .rule_scores cimport RuleScores


cdef class Margins:
    cdef Outline outline
    cdef RuleScores shared, own  # The estimates for the outline's two tables.
    cdef vector[double] bundle_gaps, cell_gaps
    cdef vector[double] inside  # By cell.
    cdef Interrupts interrupts

    cdef double estimate(self, Index bundle) except? -1 nogil
    cdef int go_up(self) except -1 nogil
    cdef int go_down(self) except -1 nogil
