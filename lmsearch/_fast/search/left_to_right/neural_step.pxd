from libcpp.vector cimport vector

from ..core cimport Heap, Index, PairMap

# What the neural models make of an Extension.
cdef struct Rescoring:
    double best_forward  # Before them.
    double change
    Index context  # After it, or NONE if it is dropped.


cdef class NeuralStep:
    cdef EarleyChart chart
    cdef NextTokens tokens
    cdef object prefixes
    cdef size_t most_pairs
    cdef size_t settled_goals  # Those of earlier steps.
    cdef double best_settled_goal
    cdef vector[Rescoring] rescorings  # By extension.
    cdef vector[Index] chosen
    cdef Heap ranked
    cdef PairMap contexts  # By prefix and right state.

    cdef int rescore(self) except -1 nogil
    cdef int choose(self) except -1 nogil
    cdef int ask(self) except -1
    cdef object word_of(self, Index token)
    cdef Py_ssize_t context_for(self, Index prefix, Index right) except -1
    cdef int update_scans(self) except -1 nogil
    cdef int update_goals(self) except -1 nogil
