"""The coarse pass: how far below the best derivation the best through each bundle and cell lies.

A bundle is estimated by its best rule's features and own words, with no regard to their context.
"""

cimport cython
from libc.math cimport INFINITY

from .basics cimport NONE, Range
from .graph cimport Bundle, Graph
from .outline cimport Origin, origin_of
from .rules cimport RuleTable
from .state cimport Scorer
from .store cimport Store

cdef enum:
    EXPECTED_GRAMS = 256


def make_estimates(RuleTable table not None, Store store not None, weights, conventions):
    """Scores a table's rules as they are asked for."""
    cdef Scorer scorer = Scorer(store, EXPECTED_GRAMS)
    cdef RuleScores estimates = RuleScores(table, scorer, weights, conventions, None)
    estimates.catch_up()
    return estimates


@cython.final
cdef class Margins:
    """Call `score_bundles`, and then `propagate`. The graph must not grow meanwhile."""

    def __cinit__(self, Outline outline not None, RuleScores shared, RuleScores own not None):
        self.outline = outline
        self.shared = shared
        self.own = own
        self.bundle_gaps.resize(outline.graph.cells[outline.root].bundles.end)
        self.cell_gaps.resize(outline.root + 1, INFINITY)
        self.inside.resize(outline.root + 1, -INFINITY)

    def score_bundles(self):
        """It adds to the shared estimates, so one thread at a time may be here."""
        cdef Index index
        with nogil:
            for index in range(self.bundle_gaps.size()):
                self.interrupts.tick()
                self.bundle_gaps[index] = self.estimate(index)

    def propagate(self):
        """False if the root has no derivation."""
        with nogil:
            self.go_up()
            self.go_down()
        return self.inside.back() > -INFINITY

    cdef double estimate(self, Index bundle) except? -1 nogil:
        cdef Origin origin = origin_of(self.outline, bundle)
        cdef Range rules = self.outline.graph.bundles[bundle].rules
        cdef double score
        if origin.is_shared:
            score = best_of(self.shared, rules)
        else:
            score = best_of(self.own, rules)
        if origin.extra != NONE:
            score += best_of(self.own, Range(origin.extra, origin.extra + 1))
        return score

    cdef int go_up(self) except -1 nogil:
        """Turns each bundle's estimate into its inside score."""
        cdef Range bundles
        cdef Index cell, index, child, below
        for cell in range(self.inside.size()):
            bundles = self.outline.graph.cells[cell].bundles
            for index in range(bundles.begin, bundles.end):
                for child in range(self.outline.graph.bundles[index].arity):
                    below = child_of(self.outline.graph, index, child)
                    self.bundle_gaps[index] += self.inside[below]
                self.inside[cell] = max(self.inside[cell], self.bundle_gaps[index])
        return 0

    cdef int go_down(self) except -1 nogil:
        """A bundle's gap is its cell's, plus what it loses to the cell's best bundle."""
        cdef Range bundles
        cdef Index cell, index, child, below
        cdef double gap
        self.cell_gaps[self.outline.root] = 0
        for cell in reversed(range(self.inside.size())):
            bundles = self.outline.graph.cells[cell].bundles
            for index in range(bundles.begin, bundles.end):
                gap = self.cell_gaps[cell] + (self.inside[cell] - self.bundle_gaps[index])
                self.bundle_gaps[index] = gap if gap >= 0 else INFINITY  # NaN, if it is empty.
                for child in range(self.outline.graph.bundles[index].arity):
                    below = child_of(self.outline.graph, index, child)
                    self.cell_gaps[below] = min(self.cell_gaps[below], self.bundle_gaps[index])
        return 0


cdef inline double best_of(RuleScores estimates, Range rules) except? -1 nogil:
    if not estimates.ready[rules.begin]:
        estimates.prepare(rules)
        estimates.pieces.clear()  # Only a search needs them.
    return estimates.sorted[rules.begin].score


cdef inline Index child_of(Graph graph, Index index, Index child) noexcept nogil:
    cdef const Bundle* bundle = &graph.bundles[index]
    return graph.children[bundle.children + child]
