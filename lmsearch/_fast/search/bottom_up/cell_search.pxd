from ..core cimport Heap, Index

cdef enum:
    BOUNDARY_WORDS = 2  # Of a gap: its first and its last, which context changes the most.


cdef class CellSearch:
    cdef Space space
    cdef WideEdges wide_edges  # None if `search` is to get those too.
    cdef readonly size_t beam  # The most pops for one cell.
    cdef double width  # How far below a cell's best hypothesis another is still wanted.
    cdef double hope  # What a boundary word's score might gain once its context is known.

    cdef int fill(self, Index cell) except -1 nogil
    cdef int search(self) except -1 nogil


cdef inline double lowest_wanted(CellSearch search) noexcept nogil:
    return search.space.beams.best - search.width


cdef inline bint is_worth_popping(CellSearch search, Heap* queue) noexcept nogil:
    """Whether the queue's best item could still come within the cell's width.

    Its score is an estimate, which rises if the words at its gaps' ends suit their neighbours.
    """
    cdef double gain = USUAL_GAPS * BOUNDARY_WORDS * search.hope
    return not (queue.empty() or queue.items[0].score + gain < lowest_wanted(search))
