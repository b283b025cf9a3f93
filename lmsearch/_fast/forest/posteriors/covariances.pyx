"""The expectation semiring (Li and Eisner, 2009), as one more pass up and one more down.

The gradient of an expected cost by a rule's score is the covariance of the cost with the rule's
count. Going up gives each cell's mean cost. Going down, an edge gains by how far its own mean lies
above its cell's, and passes on what its cell has gained from above.
"""

cimport cython
from libcpp.vector cimport vector

from ..core cimport Index, Range, address, copy_into

import numpy as np


def covariances(InsideOutside sums not None, costs):
    """Both are by rule."""
    cdef Covariances passes = Covariances(sums)
    passes.costs = <const double*>address(costs, "float64", sums.rule_scores.size())
    sums.graph.readers += 1
    try:
        with nogil:
            passes.go_up()
            passes.go_down()
    finally:
        sums.graph.readers -= 1
    return copy_into(np.empty(passes.by_rule.size()), passes.by_rule.data())


@cython.final
cdef class Covariances:
    cdef InsideOutside sums
    cdef Graph graph
    cdef const double* costs
    cdef vector[double] means, below  # Of each cell's cost, and of each bundle's children's.
    cdef vector[double] by_cell, by_rule

    def __cinit__(self, InsideOutside sums not None):
        self.sums, self.graph = sums, sums.graph
        self.means.resize(sums.root + 1)
        self.below.resize(sums.bundle_shares.size())
        self.by_cell.resize(sums.root + 1)
        self.by_rule.resize(sums.rule_scores.size())

    cdef void go_up(self) noexcept nogil:
        cdef Index cell, bundle, child, rule
        cdef Range bundles, rules
        cdef double share
        for cell in range(self.means.size()):
            bundles = self.graph.cells[cell].bundles
            for bundle in range(bundles.begin, bundles.end):
                for child in range(self.graph.bundles[bundle].arity):
                    self.below[bundle] += self.means[child_cell(self.graph, bundle, child)]
                rules = self.graph.bundles[bundle].rules
                for rule in range(rules.begin, rules.end):
                    share = self.sums.bundle_shares[bundle] * self.sums.rule_shares[rule]
                    self.means[cell] += share * (self.costs[rule] + self.below[bundle])

    cdef void go_down(self) noexcept nogil:
        cdef Index cell, bundle
        cdef Range bundles
        for cell in reversed(range(self.means.size())):
            bundles = self.graph.cells[cell].bundles
            for bundle in range(bundles.begin, bundles.end):
                self.pass_down(cell, bundle)

    cdef inline void pass_down(self, Index cell, Index bundle) noexcept nogil:
        cdef Range rules = self.graph.bundles[bundle].rules
        cdef double excess, gain, total = 0
        cdef Index rule, child
        for rule in range(rules.begin, rules.end):
            excess = self.costs[rule] + self.below[bundle] - self.means[cell]
            gain = self.sums.cell_uses[cell] * excess + self.by_cell[cell]
            gain *= self.sums.bundle_shares[bundle] * self.sums.rule_shares[rule]
            self.by_rule[rule] += gain
            total += gain
        for child in range(self.graph.bundles[bundle].arity):
            self.by_cell[child_cell(self.graph, bundle, child)] += total
