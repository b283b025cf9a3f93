from libcpp.vector cimport vector

from ..core cimport Index, PairMap


cdef class LeftToRightSearch:
    cdef Space space
    cdef EarleyChart chart
    cdef NeuralStep neural_step  # Or None.
    cdef size_t beam, floor
    cdef size_t recent_scans  # A running mean over the steps.
    cdef double width
    cdef vector[Scan] frontier  # The step's scans. Those of a prefix lie together.
    cdef vector[Index] ends  # Of each prefix in `frontier`.
    cdef vector[Index] prefix_of  # By scan.
    cdef PairMap prefixes  # By context.
    cdef readonly size_t steps, capped_steps
    cdef double highest  # Of the steps' best forward scores.

    cdef int search(self) except -1 nogil
    cdef double take_step(self, double best, double width) except? -1 nogil
    cdef bint has_enough(self) noexcept nogil
    cdef int expand_frontier(self) except -1 nogil
    cdef double keep_best_scans(self) except? -1 nogil
    cdef int group_by_prefix(self) except -1 nogil
