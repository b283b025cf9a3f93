"""The inside-outside algorithm: how often a random derivation uses each cell, edge and rule.

Inside scores are logs. On the way down, each cell shares its expected uses among its edges, which
needs no logs, and stays right where a derivation uses one cell twice.
"""

cimport cython
from libc.math cimport INFINITY, NAN, exp, isfinite, isnan, log1p

from ..core cimport Range, address, copy_into

import numpy as np

from lmsearch.errors import InputError


@cython.final
cdef class InsideOutside:
    """`weights` is by the number of a feature in the graph's table. The graph may grow later."""

    def __cinit__(self, Graph graph not None, Index root, weights, double per_word, double scale):
        cdef double score
        graph.cells.at(root)
        self.graph, self.root, self.scale = graph, root, scale
        score_rules(graph.table, weights, per_word, self.rule_scores)
        for score in self.rule_scores:
            check_overflow(scale * score)
        self.rule_sums.resize(self.rule_scores.size(), NAN)
        graph.readers += 1
        try:
            with nogil:
                self.go_up()
                self.go_down()
        finally:
            graph.readers -= 1

    @property
    def log_total(self):
        return self.inside[self.root]

    def cells(self):
        return copy_into(np.empty(self.cell_uses.size()), self.cell_uses.data())

    def edges(self):
        return copy_into(np.empty(self.edge_uses.size()), self.edge_uses.data())

    def expectations(self):
        """Of each feature, by number, and of the number of words."""
        cdef RuleTable table = self.graph.table
        cdef vector[double] totals
        cdef double words = 0
        cdef Index rule, position
        totals.resize(table.feature_names.size())
        for rule in range(self.rule_uses.size()):
            words += self.rule_uses[rule] * words_in(table, rule)
            for position in range(table.rules[rule].features.begin, table.rules[rule].features.end):
                totals[table.feature_numbers[position]] += (
                    self.rule_uses[rule] * table.feature_values[position]
                )
        return totals, words

    cdef double sum_of_rules(self, Index bundle) noexcept nogil:
        cdef Range rules = self.graph.bundles[bundle].rules
        cdef double* total = &self.rule_sums[rules.begin]
        cdef Index rule
        if isnan(total[0]):
            total[0] = -INFINITY
            for rule in range(rules.begin, rules.end):
                total[0] = log_add(total[0], self.scale * self.rule_scores[rule])
        return total[0]

    cdef int go_up(self) except -1 nogil:
        cdef Index cell, bundle, child
        cdef size_t edges = 0
        cdef double total, below
        cdef bint is_live
        self.inside.resize(self.graph.cells.size(), -INFINITY)
        for cell in range(self.inside.size()):
            for bundle in range(self.first_edges.size(), self.graph.cells[cell].bundles.end):
                self.interrupts.tick()
                total, is_live = self.sum_of_rules(bundle), True
                for child in range(self.graph.bundles[bundle].arity):
                    below = self.inside[child_cell(self.graph, bundle, child)]
                    total, is_live = total + below, is_live and below > -INFINITY
                if is_live:
                    check_overflow(total)
                self.bundle_inside.push_back(total if is_live else -INFINITY)
                self.inside[cell] = log_add(self.inside[cell], self.bundle_inside.back())
                self.first_edges.push_back(edges)
                edges += self.graph.bundles[bundle].rules.end
                edges -= self.graph.bundles[bundle].rules.begin
        self.edge_uses.resize(edges)
        return 0

    cdef int go_down(self) except -1 nogil:
        cdef Index cell, bundle, child, rule
        cdef Range bundles, rules
        cdef double uses, share
        self.cell_uses.resize(self.inside.size())
        self.rule_uses.resize(self.rule_scores.size())
        self.cell_uses[self.root] = self.inside[self.root] > -INFINITY
        for cell in reversed(range(self.root + 1)):
            bundles = self.graph.cells[cell].bundles
            for bundle in range(bundles.begin, bundles.end if self.cell_uses[cell] else 0):
                self.interrupts.tick()
                uses = self.cell_uses[cell] * exp(self.bundle_inside[bundle] - self.inside[cell])
                rules = self.graph.bundles[bundle].rules
                for rule in range(rules.begin, rules.end):
                    share = self.scale * self.rule_scores[rule] - self.rule_sums[rules.begin]
                    share = uses * exp(share)
                    self.edge_uses[self.first_edges[bundle] + (rule - rules.begin)] = share
                    self.rule_uses[rule] += share
                for child in range(self.graph.bundles[bundle].arity):
                    self.cell_uses[child_cell(self.graph, bundle, child)] += uses
        return 0


cdef int score_rules(RuleTable table, weights, double per_word, vector[double]& scores) except -1:
    cdef const double* by_feature = <const double*>address(
        weights, "float64", table.feature_names.size()
    )
    cdef Index rule, position
    cdef double score
    scores.resize(table.rules.size())
    for rule in range(table.rules.size()):
        score = table.rules[rule].score + (per_word * words_in(table, rule) if per_word else 0)
        for position in range(table.rules[rule].features.begin, table.rules[rule].features.end):
            score += by_feature[table.feature_numbers[position]] * table.feature_values[position]
        scores[rule] = score
    return 0


cdef inline double log_add(double one, double other) noexcept nogil:
    cdef double high = max(one, other), low = min(one, other)
    return high if low == -INFINITY else high + log1p(exp(low - high))


cdef inline size_t words_in(RuleTable table, Index rule) noexcept nogil:
    cdef size_t words = 0
    cdef Index position
    for position in range(table.rules[rule].tokens.begin, table.rules[rule].tokens.end):
        words += table.tokens[position] >= FIRST_WORD_TOKEN
    return words


cdef inline int check_overflow(double score) except -1 nogil:
    if not isfinite(score):
        with gil:
            raise InputError("a score overflows: the features, weights or scale are too large")
    return 0
