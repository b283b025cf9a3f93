"""The base of the compiled strategies, which drives them over cells."""

from libc.math cimport INFINITY
from libc.stdint cimport SIZE_MAX, int64_t
from libcpp.vector cimport vector

from ..core cimport Heap, Index, address

cdef enum:
    BOUNDARY_WORDS = 2  # Of a gap: its first and its last, which context changes the most.


cdef class CellSearch:
    """A strategy at work in one space. A subclass supplies `search`, and keeps its scratch."""

    cdef Space space
    cdef WideEdges wide_edges  # None if `search` is to get those too.
    cdef readonly size_t beam  # The most pops for one cell.
    cdef double width  # How far below a cell's best hypothesis another is still wanted.
    cdef double hope  # What a boundary word's score might gain once its context is known.

    def __cinit__(self, Space space not None, *_options):
        self.space = space
        self.wide_edges = WideEdges(space)
        self.width = INFINITY
        self.beam = SIZE_MAX

    def set_beam(self, beam):
        self.beam = SIZE_MAX if beam is None else min(beam, SIZE_MAX)

    def fill_cells(self, Index begin, Index end):
        """Fills a range of cells whose children are filled."""
        cdef vector[char] wanted
        if end > self.space.graph.cells.size():
            raise IndexError("no such cell")
        wanted.resize(end - min(begin, end), True)
        fill_wanted(self, begin, wanted)

    def fill_planned(self, Index begin, Index end, beams, widths, double hope):
        """Like `fill_cells`, but each cell takes its beam and its width from two arrays."""
        cdef const int64_t* pops = <const int64_t*>address(beams, "int64", end)
        cdef const double* width_of = <const double*>address(widths, "float64", end)
        cdef Index cell
        if end > self.space.graph.cells.size():
            raise IndexError("no such cell")
        self.hope = hope
        self.space.has_pruned = True
        self.space.catch_up()
        with nogil:  # The graph is the caller's own, so nothing else can make it grow.
            for cell in range(begin, end):
                self.beam, self.width = pops[cell], width_of[cell]
                self.fill(cell)

    def fill_below(self, Index root):
        """Fills a cell and all that it is made from."""
        cdef vector[char] wanted
        self.space.graph.cells.at(root)
        self.space.graph.mark_reachable(root, wanted)
        fill_wanted(self, 0, wanted)

    cdef int fill(self, Index cell) except -1 nogil:
        self.space.find_live(cell)
        if self.wide_edges is not None:
            self.wide_edges.build(self.beam)
        self.space.beams.begin(self.beam, self.space.recombine)
        self.search()
        if self.wide_edges is not None:
            self.wide_edges.keep_best(self.beam)
        self.space.beam_of[cell] = self.space.beams.finish()
        if self.wide_edges is not None:
            self.wide_edges.trim(&self.space.beam_of[cell], self.beam)
        self.space.is_filled[cell] = True
        return 0

    cdef int search(self) except -1 nogil:
        """Calls `keep` for each hypothesis that it pops from the bundles in `space.live`.

        If it leaves any out, it sets `space.has_pruned`.
        """
        with gil:
            raise NotImplementedError


cdef int fill_wanted(CellSearch search, Index first, vector[char]& wanted) except -1:
    cdef size_t offset
    search.space.graph.readers += 1
    try:
        search.space.catch_up()
        with nogil:
            for offset in range(wanted.size()):
                if wanted[offset]:
                    search.fill(first + offset)
    finally:
        search.space.graph.readers -= 1
    return 0


cdef inline double lowest_wanted(CellSearch search) noexcept nogil:
    return search.space.beams.best - search.width


cdef inline bint is_worth_popping(CellSearch search, Heap* queue) noexcept nogil:
    """Whether the queue's best item could still come within the cell's width.

    Its score is an estimate, which rises if the words at its gaps' ends suit their neighbours.
    """
    cdef double gain = USUAL_GAPS * BOUNDARY_WORDS * search.hope
    return not (queue.empty() or queue.items[0].score + gain < lowest_wanted(search))
