from .basics cimport Index
from .space cimport Space


cdef class CellSearch:
    cdef Space space
    cdef size_t beam  # The most pops for one cell.

    cdef int fill(self, Index cell) except -1 nogil
    cdef int search(self) except -1 nogil
