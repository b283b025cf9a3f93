from cpython.ref cimport PyObject
from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

from ..core cimport Index

# A rule in a cell, whose arrays stay where they are.
cdef struct Site:
    PyObject* table  # A RuleTable.
    Index rule
    PyObject* graph  # A Graph, or NULL for a rule that is in no cell.
    Index cell
    Index extra  # A rule of the graph's own whose features the edge gains, or NONE.

cdef struct FeatureValue:
    Index name  # In `FeatureValues.names`.
    double value


cdef class FeatureValues:
    cdef object named_weights, reserved
    cdef readonly list names
    cdef dict numbers
    cdef vector[double] weights  # By name.
    cdef vector[FeatureValue] all

    cdef Py_ssize_t number(self, name) except -1
    cdef int put(self, Index name, double value) except -1 nogil
    cdef double weigh_from(self, size_t first) noexcept nogil


cdef class FeatureCaller:
    cdef FeatureValues values
    cdef bint has_estimate

    cdef bint score(
        self, const Site* site, const uint64_t* children, size_t arity, uint64_t* state
    ) except -1 nogil
    cdef bint finish(self, uint64_t state) except -1 nogil
    cdef int estimate(self, const Site* site) except -1 nogil
