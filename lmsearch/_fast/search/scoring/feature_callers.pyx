"""What search asks of a stateful feature, in whatever language, and where the values go."""

cimport cython
from cpython.ref cimport PyObject
from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

from ..core cimport Index

from lmsearch.errors import InputError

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


@cython.final
cdef class FeatureValues:
    """Every value that a search's features have given, end to end."""

    cdef object named_weights, reserved
    cdef readonly list names
    cdef dict numbers
    cdef vector[double] weights  # By name.
    cdef vector[FeatureValue] all

    def __cinit__(self, weights, reserved):
        self.named_weights, self.reserved = weights, reserved
        self.names, self.numbers = [], {}

    cdef Py_ssize_t number(self, name) except -1:
        if name not in self.numbers:
            if not isinstance(name, str):
                raise TypeError(f"the name of a feature must be a string, not {name!r}")
            if name in self.reserved:
                raise InputError(f"search computes {name} itself, so no feature can have that name")
            self.weights.push_back(self.named_weights.get(name, 0))
            self.numbers[name] = len(self.names)
            self.names.append(str.__str__(name))
        return self.numbers[name]

    cdef int put(self, Index name, double value) except -1 nogil:
        if value != 0:
            self.all.push_back(FeatureValue(name, value))
        return 0

    cdef double weigh_from(self, size_t first) noexcept nogil:
        cdef double score = 0
        cdef size_t index
        for index in range(first, self.all.size()):
            score += self.weights[self.all[index].name] * self.all[index].value
        return score


cdef class FeatureCaller:
    """One feature at work in one search. Each method puts its values in `values`."""

    cdef FeatureValues values
    cdef bint has_estimate

    def __cinit__(self, feature, FeatureValues values not None, *_options):
        self.values = values

    cdef bint score(
        self, const Site* site, const uint64_t* children, size_t arity, uint64_t* state
    ) except -1 nogil:
        """False rejects the hypothesis."""
        raise NotImplementedError

    cdef bint finish(self, uint64_t state) except -1 nogil:
        raise NotImplementedError

    cdef int estimate(self, const Site* site) except -1 nogil:
        raise NotImplementedError
