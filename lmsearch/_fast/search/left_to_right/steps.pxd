from libcpp.vector cimport vector

from ..core cimport Index, PairMap

cdef enum:
    STACKS = MOST_ADVANCE + 1

# The scans that wait for one position.
cdef cppclass Stack:
    vector[Scan] scans
    double best  # Of their forward scores.


cdef class LeftToRightSearch:
    cdef Space space
    cdef EarleyChart chart
    cdef NeuralStep neural_step  # Or None.
    cdef size_t beam, floor
    cdef double width
    cdef vector[Stack] stacks  # A ring.
    cdef size_t position, steps
    cdef size_t waiting  # The scans in the stacks.
    cdef vector[Scan] taken  # The step's own stack.
    cdef vector[Scan] frontier  # Those of it that are admitted. A prefix's lie together.
    cdef vector[Index] ends  # Of each prefix in `frontier`.
    cdef vector[Index] prefix_of  # By scan.
    cdef PairMap prefixes  # By context.

    cdef int search(self) except -1 nogil
    cdef double take_step(self, double best, double width) except? -1 nogil
    cdef int expand_frontier(self) except -1 nogil
    cdef int stack_scans(self) except -1 nogil
    cdef double take_stack(self) noexcept nogil
    cdef double keep_best_scans(self) except? -1 nogil
    cdef int group_by_prefix(self) except -1 nogil
