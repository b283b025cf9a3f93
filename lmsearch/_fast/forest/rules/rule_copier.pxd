from libcpp.vector cimport vector

from ..core cimport Index


cdef class RuleCopier:
    cdef Outline outline
    cdef Graph graph
    cdef vector[Renumbering] renumberings  # By table.

    cdef Py_ssize_t copy_rule(self, Index rule, Origin origin) except -1 nogil
    cdef Py_ssize_t copy_token(self, Token token, Index table) except -1 nogil
    cdef Py_ssize_t finish_cell(self, Index cell) except -1 nogil
