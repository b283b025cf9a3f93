"""A forest's ranked rules, and the Viterbi outside pass.

The *deficit* of a bundle or a cell is how far the best derivation through it lies behind the best
of all. If the root has the edges `a [0]` at -1 and `b` at -4, and cell 0 has `c` at -2 and `d` at
-5, then the best is "a c" at -3. So `a [0]` and `c` have no deficit, `b` has 1 and `d` has 3.
"""

cimport cython
from libc.math cimport INFINITY

from ..core cimport NONE, Range


@cython.final
cdef class Deficits:
    """Call `rank_rules`, put inside scores in `of_bundle` and `go_down`, with the graph at rest."""

    def __cinit__(self, Outline outline not None, tuple rankings not None):
        cdef RuleRanking ranking
        if len(rankings) != outline.tables.size():
            raise ValueError("expected a ranking for each table")
        self.outline, self.keep_alive = outline, rankings
        for ranking in rankings:
            self.rankings.push_back(<PyObject*>ranking)
        self.of_bundle.resize(outline.graph.cells[outline.root].bundles.end)
        self.of_cell.resize(outline.root + 1, INFINITY)

    def rank_rules(self):
        """It adds to the shared rankings, so one thread at a time may be here."""
        cdef Origin origin
        cdef Index index
        with nogil:
            for index in range(self.of_bundle.size()):
                self.interrupts.tick()
                origin = origin_of(self.outline, index)
                (<RuleRanking>self.rankings[origin.table]).want(
                    self.outline.graph.bundles[index].rules
                )
                if origin.extra != NONE:
                    (<RuleRanking>self.rankings[OWN_TABLE]).want(
                        Range(origin.extra, origin.extra + 1)
                    )
            for index in range(self.rankings.size()):
                (<RuleRanking>self.rankings[index]).flush()

    cdef double estimate(self, Index bundle) noexcept nogil:
        cdef Origin origin = origin_of(self.outline, bundle)
        cdef Range rules = self.outline.graph.bundles[bundle].rules
        cdef double score = ranked_rules(self, origin.table)[rules.begin].score
        if origin.extra != NONE:
            score += ranked_rules(self, OWN_TABLE)[origin.extra].score
        return score

    cdef int go_down(self, const double* inside) except -1 nogil:
        """A bundle's deficit is its cell's, plus what it loses to the cell's best bundle."""
        cdef Range bundles
        cdef Index cell, index, child, below
        cdef double deficit
        self.of_cell[self.outline.root] = 0
        for cell in reversed(range(self.of_cell.size())):
            bundles = self.outline.graph.cells[cell].bundles
            for index in range(bundles.begin, bundles.end):
                deficit = self.of_cell[cell] + (inside[cell] - self.of_bundle[index])
                # A cell with no derivation gives NaN.
                self.of_bundle[index] = deficit if deficit >= 0 else INFINITY
                for child in range(self.outline.graph.bundles[index].arity):
                    below = child_cell(self.outline.graph, index, child)
                    self.of_cell[below] = min(self.of_cell[below], self.of_bundle[index])
        return 0
