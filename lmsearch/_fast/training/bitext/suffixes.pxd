from ..core cimport Index, Range, Word

cpdef enum:
    SORTED_WORDS = 5  # Suffixes are in order as far as this, so repeated text sorts no slower.


# Visits each number of a range once, so that the first few are always spread evenly over it.
cdef struct Spread:
    Range numbers
    size_t circle  # At least their count. Offsets past them are skipped.
    size_t stride
    size_t offset

# Some suffixes, in the order of a Spread. The two that run ahead ask for memory in good time.
cdef struct Visits:
    Spread now
    Spread near
    Spread far
    Index left


cdef class Suffixes:
    cdef const Word* words
    cdef const Index* order
    cdef Index size
    cdef tuple owners  # Of the arrays.

    cdef Range find(self, const Word* run, size_t length) noexcept nogil
    cdef Visits visits_to(self, Range suffixes) noexcept nogil
    cdef Index count_below(self, const Word* run, size_t length, int limit) noexcept nogil
