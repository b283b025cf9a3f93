from cpython.ref cimport PyObject
from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

from ..core cimport Index, PairMap, Range, Words
from ..forest cimport RuleTable

cdef enum:
    NO_FEATURE_STATE = 0
    FIRST_FEATURE_STATE = 1
    REJECTED = 0  # The outcome of a hypothesis that a feature rejects.

# What all the features make of an edge over some states, or of a whole sentence.
cdef struct Outcome:
    double score  # Weighted, and less the estimate that the rule has had.
    Index state
    Range values  # In `FeatureValues.all`.


cdef class FeatureSet:
    cdef readonly FeatureValues values
    cdef readonly tuple callers
    cdef vector[PyObject*] in_reach  # The callers, without the GIL.
    cdef vector[Outcome] outcomes
    cdef Words state_numbers  # Of each caller's state, as bytes.
    cdef vector[uint64_t] states  # By number and then caller.
    cdef bint remembers  # Whether a call costs more than looking its outcome up.
    cdef Words questions  # A site and its children's states, as bytes.
    cdef vector[Index] answers  # By question: an outcome, or NONE if the call failed.
    cdef readonly bint has_estimates
    cdef PairMap estimated  # By rule: a position in `estimates`.
    cdef vector[double] estimates
    cdef Index last_state  # The one that `number_made` last gave.
    cdef vector[uint64_t] question, children, made  # Scratch.

    cdef double estimate(self, RuleTable table, Index rule) except? -1 nogil
    cdef Py_ssize_t apply(self, const Site* site, const Index* states, size_t arity) except -1 nogil
    cdef Py_ssize_t ask(self, const Site* site, const Index* states, size_t arity) except -1 nogil
    cdef Py_ssize_t finish(self, Index state) except -1 nogil
    cdef Py_ssize_t number_made(self) except -1 nogil
    cdef Py_ssize_t add_outcome(self, size_t first, double estimate, Index state) except -1 nogil
    cdef Index reject(self, size_t first) noexcept nogil
