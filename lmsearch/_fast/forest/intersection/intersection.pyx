"""Intersects an outline with one automaton after another."""

cimport cython
from libc.math cimport INFINITY
from libcpp.vector cimport vector

from ..core cimport NONE, Index

from lmsearch.errors import LimitError

cpdef enum:
    MAX_PRODUCT_STEPS = 10_000_000  # Of the walks, beyond the next for each bundle.
    STEPS_PER_BUNDLE = 10


@cython.final
cdef class Intersection:
    """Only one with the `Deficits` of its outline, with ranked rules, can be thinned.

    Unless it `may_cut`, every edge stays whole, however many variants its children have.
    """

    cdef readonly Outline outline  # With no derivation, it is one empty cell.
    cdef RuleStock stock
    cdef vector[Index] families  # By bundle.
    cdef bint may_cut

    def __cinit__(self, Outline outline not None, Deficits ranked, bint may_cut):
        self.outline, self.stock, self.may_cut = outline, RuleStock(outline, ranked), may_cut
        self.begin_families()

    def meet(self, automaton, double margin=INFINITY, size_t spared=0, bint is_frugal=False):
        """Keeps the derivations that the automaton accepts, each with its bonus.

        A product of over `spared` bundles loses most of those whose deficit is over `margin`.
        A frugal one keeps few derivations, but some if there are any.
        """
        cdef Graph graph = self.outline.graph
        graph.readers += 1
        try:
            while not self.try_meeting(automaton, margin, spared, is_frugal):
                self.cut_wide_edges()
        finally:
            graph.readers -= 1

    cdef bint try_meeting(self, automaton, double margin, size_t spared, bint is_frugal) except -1:
        """False if edges must be cut first."""
        cdef Patterns patterns = Patterns(Moves(automaton, self.stock.tables), self.stock)
        cdef Walker walker = Walker(Neighbours(self.outline, patterns), Variants(self.outline))
        cdef ProductBuilder builder = ProductBuilder(walker, is_frugal)
        cdef int progress
        walker.may_cut = self.may_cut
        walker.steps_left = MAX_PRODUCT_STEPS + STEPS_PER_BUNDLE * self.outline.graph.bundles.size()
        with nogil:
            patterns.read(self.outline)
            walker.neighbours.find()
            progress = builder.build()
        if progress == TOO_LONG:
            raise LimitError(
                f"intersecting the forest with the target takes over {MAX_PRODUCT_STEPS:,} steps"
            )
        if progress == WALKED:
            is_thinned = self.stock.ranked is not None and walker.variants.bundles.size() > spared
            self.write(Thinner(walker), margin if is_thinned else INFINITY)
            self.outline.is_pruned |= builder.has_dropped
        return progress == WALKED

    cdef int write(self, Thinner thinner, double margin) except -1:
        cdef ProductWriter writer = ProductWriter(self.outline, self.stock)
        cdef size_t bundle
        with nogil:
            if thinner.root == NONE:
                writer.finish_as(self.outline.root)
            else:
                thinner.keep_within(margin, self.families)
                writer.write(thinner)
        self.outline = writer.finished()
        for bundle in range(writer.sources.size()):
            writer.sources[bundle] = self.families[writer.sources[bundle]]
        self.families.swap(writer.sources)
        self.outline.is_pruned |= thinner.has_dropped
        return 0

    cdef int cut_wide_edges(self) except -1:
        cdef EdgeCutter cutter = EdgeCutter(self.outline, self.stock)
        cutter.write()
        self.outline = cutter.finished()
        return self.begin_families()

    cdef int begin_families(self) except -1:
        cdef Index bundle
        self.families.clear()
        for bundle in range(self.outline.graph.bundles.size()):
            self.families.push_back(bundle)
        return 0
