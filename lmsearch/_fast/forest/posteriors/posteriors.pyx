"""The inside-outside algorithm: how often a random derivation uses each cell, edge and rule.

Inside scores are logs. On the way down, each cell shares its expected uses among its edges, which
needs no logs, and stays right where a derivation uses one cell twice.
"""

cimport cython
from libc.math cimport INFINITY, NAN, exp, isfinite, isnan, log

from ..core cimport Range, address, copy_into

import numpy as np

from lmsearch.errors import InputError


@cython.final
cdef class InsideOutside:
    """`scores` is by rule, and may hold -inf. The graph may grow later."""

    def __cinit__(self, Graph graph not None, Index root, scores, double scale):
        cdef size_t rules = graph.table.rules.size()
        cdef const double* by_rule = <const double*>address(scores, "float64", rules)
        cdef Index cell
        graph.cells.at(root)
        self.graph, self.root, self.scale = graph, root, scale
        graph.readers += 1
        try:
            with nogil:
                self.rule_scores.assign(by_rule, by_rule + rules)
                self.rule_sums.resize(rules, NAN)
                self.rule_shares.resize(rules, 1)
                self.bundle_shares.resize(graph.cells.back().bundles.end)
                for cell in range(graph.cells.size()):
                    self.inside.push_back(self.sum_cell(graph.cells[cell].bundles))
                self.go_down()
        finally:
            graph.readers -= 1

    @property
    def log_total(self):
        return self.inside[self.root]

    def cells(self):
        return copy_into(np.empty(self.cell_uses.size()), self.cell_uses.data())

    def rules(self):
        return copy_into(np.empty(self.rule_uses.size()), self.rule_uses.data())

    def edges(self):
        cdef vector[double] uses
        cdef Index cell, bundle, rule
        cdef Range bundles, rules
        for cell in range(self.inside.size()):
            bundles = self.graph.cells[cell].bundles
            for bundle in range(bundles.begin, bundles.end):
                rules = self.graph.bundles[bundle].rules
                for rule in range(rules.begin, rules.end):
                    uses.push_back(edge_uses(self, EdgeNumber(cell, bundle, rule)))
        return copy_into(np.empty(uses.size()), uses.data())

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

    cdef double log_of(self, Index rule) except? -1 nogil:
        if self.rule_scores[rule] == -INFINITY:
            return -INFINITY
        check_overflow(self.scale * self.rule_scores[rule])
        return self.scale * self.rule_scores[rule]

    cdef double sum_of_rules(self, Range rules) except? -1 nogil:
        cdef Index rule
        if rules.end == rules.begin + 1:
            return self.log_of(rules.begin)
        if isnan(self.rule_sums[rules.begin]):
            for rule in range(rules.begin, rules.end):
                self.rule_shares[rule] = self.log_of(rule)
            self.rule_sums[rules.begin] = share_out(self.rule_shares.data(), rules)
        return self.rule_sums[rules.begin]

    cdef double sum_cell(self, Range bundles) except? -1 nogil:
        cdef Index bundle, child
        cdef double total, below
        cdef bint is_live
        for bundle in range(bundles.begin, bundles.end):
            self.interrupts.tick()
            total = self.sum_of_rules(self.graph.bundles[bundle].rules)
            is_live = total > -INFINITY
            for child in range(self.graph.bundles[bundle].arity):
                below = self.inside[child_cell(self.graph, bundle, child)]
                total, is_live = total + below, is_live and below > -INFINITY
            if is_live:
                check_overflow(total)
            self.bundle_shares[bundle] = total if is_live else -INFINITY
        return share_out(self.bundle_shares.data(), bundles)

    cdef int go_down(self) except -1 nogil:
        cdef Index cell, bundle, child, rule
        cdef Range bundles, rules
        cdef double uses
        self.cell_uses.resize(self.inside.size())
        self.rule_uses.resize(self.rule_scores.size())
        self.cell_uses[self.root] = self.inside[self.root] > -INFINITY
        for cell in reversed(range(self.root + 1)):
            bundles = self.graph.cells[cell].bundles
            for bundle in range(bundles.begin, bundles.end if self.cell_uses[cell] else 0):
                uses = self.cell_uses[cell] * self.bundle_shares[bundle]
                rules = self.graph.bundles[bundle].rules
                for rule in range(rules.begin, rules.end):
                    self.rule_uses[rule] += uses * self.rule_shares[rule]
                for child in range(self.graph.bundles[bundle].arity):
                    self.cell_uses[child_cell(self.graph, bundle, child)] += uses
        return 0


cdef inline double edge_uses(InsideOutside sums, EdgeNumber edge) noexcept nogil:
    return sums.cell_uses[edge.cell] * sums.bundle_shares[edge.bundle] * sums.rule_shares[edge.rule]


cdef inline double share_out(double* logs, Range some) noexcept nogil:
    """Turns some logs into their shares of their total, and returns the log of that."""
    cdef double best = -INFINITY, total = 0
    cdef Index number
    for number in range(some.begin, some.end):
        best = max(best, logs[number])
    for number in range(some.begin, some.end):
        logs[number] = exp(logs[number] - best) if logs[number] > -INFINITY else 0
        total += logs[number]
    for number in range(some.begin, some.end if total else 0):
        logs[number] /= total
    return best + log(total)


def weigh_rules(RuleTable table not None, weights, double per_word):
    """By rule, the weighted sum of its features and words. `weights` is by a feature's number."""
    cdef const double* by_feature = <const double*>address(
        weights, "float64", table.feature_names.size()
    )
    cdef vector[double] sums = vector[double](table.rules.size())
    cdef Index rule, position
    cdef double weight
    for rule in range(table.rules.size()):
        sums[rule] = per_word * words_in(table, rule) if per_word else 0
        for position in range(table.rules[rule].features.begin, table.rules[rule].features.end):
            weight = by_feature[table.feature_numbers[position]]
            sums[rule] += weight * table.feature_values[position]
        check_overflow(sums[rule])
    return copy_into(np.empty(sums.size()), sums.data())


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
