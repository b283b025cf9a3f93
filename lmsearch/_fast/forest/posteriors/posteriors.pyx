"""The inside-outside algorithm: how often a random derivation uses each cell, edge and rule.

Inside scores are logs. On the way down, each cell shares its expected uses among its edges, which
needs no logs, and stays right where a derivation uses one cell twice.
"""

cimport cython
from libc.math cimport INFINITY, exp, isfinite, log

from ..core cimport Range, address, copy_into, make_room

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
                self.take_scores(by_rule)
                make_room(self.bundle_shares, graph.bundles.size())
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

    cdef int take_scores(self, const double* scores) except -1 nogil:
        """Each starts as a bundle of its own."""
        cdef size_t rule, count = self.graph.table.rules.size()
        cdef double scale = self.scale, overflow = 0
        make_room(self.rule_scores, count)
        make_room(self.rule_sums, count)
        self.rule_scores.assign(scores, scores + count)
        self.rule_sums.assign(scores, scores + count)
        cdef double* sums = self.rule_sums.data()
        for rule in range(count):
            if sums[rule] != -INFINITY:
                sums[rule] *= scale
                overflow += 0 * sums[rule]  # NaN if it has.
        make_room(self.rule_shares, count)
        self.rule_shares.resize(count, 1)
        self.is_summed.resize(count)
        return check_overflow(overflow)

    cdef double sum_cell(self, Range some) except? -1 nogil:
        cdef const Bundle* bundles = self.graph.bundles.data()
        cdef const Index* children = self.graph.children.data()
        cdef const double* inside = self.inside.data()
        cdef double* logs = self.bundle_shares.data()
        cdef Index bundle, child
        cdef double total
        self.interrupts.tick()
        for bundle in range(some.begin, some.end):
            if bundles[bundle].rules.end > bundles[bundle].rules.begin + 1:
                self.sum_rules(bundles[bundle].rules)
            total = self.rule_sums[bundles[bundle].rules.begin]
            for child in range(bundles[bundle].arity):
                total += inside[children[bundles[bundle].children + child]]
            logs[bundle] = total
            if not isfinite(total):
                self.check_is_dead(bundle)
        return share_out(logs, some)

    cdef void sum_rules(self, Range rules) noexcept nogil:
        cdef Index rule
        if not self.is_summed[rules.begin]:
            for rule in range(rules.begin, rules.end):
                self.rule_shares[rule] = self.rule_sums[rule]
            self.rule_sums[rules.begin] = share_out(self.rule_shares.data(), rules)
            self.is_summed[rules.begin] = True

    cdef int check_is_dead(self, Index bundle) except -1 nogil:
        """Or else its sum has overflowed."""
        cdef bint is_dead = self.rule_sums[self.graph.bundles[bundle].rules.begin] == -INFINITY
        cdef Index child
        for child in range(self.graph.bundles[bundle].arity):
            is_dead |= self.inside[child_cell(self.graph, bundle, child)] == -INFINITY
        self.bundle_shares[bundle] = -INFINITY
        return check_overflow(0 if is_dead else INFINITY)

    cdef int go_down(self) except -1 nogil:
        make_room(self.rule_uses, self.rule_scores.size())
        self.rule_uses.resize(self.rule_scores.size())
        self.cell_uses.resize(self.inside.size())
        cdef const Bundle* bundles = self.graph.bundles.data()
        cdef const Index* children = self.graph.children.data()
        cdef double* by_cell = self.cell_uses.data()
        cdef Index cell, bundle, child, rule
        cdef double uses, total
        cdef Range some
        by_cell[self.root] = self.inside[self.root] > -INFINITY
        for cell in reversed(range(self.root + 1)):
            some, total = self.graph.cells[cell].bundles, by_cell[cell]
            for bundle in range(some.begin, some.end if total else 0):
                uses = total * self.bundle_shares[bundle]
                for rule in range(bundles[bundle].rules.begin, bundles[bundle].rules.end):
                    self.rule_uses[rule] += uses * self.rule_shares[rule]
                for child in range(bundles[bundle].arity):
                    by_cell[children[bundles[bundle].children + child]] += uses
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
    cdef double factor = 1 / total
    for number in range(some.begin, some.end if total else 0):
        logs[number] *= factor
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
