from .basics cimport Index
from .heap cimport Heap
from .space cimport Space


cdef class CellSearch:
    cdef Space space
    cdef size_t beam  # The most pops for one cell.
    cdef double width  # How far below a cell's best hypothesis another is still wanted.
    cdef double hope  # What a word might gain once its context is known.

    cdef int fill(self, Index cell) except -1 nogil
    cdef int search(self) except -1 nogil


cdef inline double lowest_wanted(CellSearch search) noexcept nogil:
    return search.space.beams.best - search.width


cdef inline bint is_worth_popping(CellSearch search, Heap* queue) noexcept nogil:
    """The best entry gets the hope of four words: the outermost ones of two gaps."""
    return not (queue.empty() or queue.items[0].score + 4 * search.hope < lowest_wanted(search))
