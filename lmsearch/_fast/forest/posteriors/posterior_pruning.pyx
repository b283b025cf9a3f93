"""Keeps the likely edges, the best derivation, and whatever those need to be part of a sentence."""

cimport cython
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Range


def prune_graph(InsideOutside sums not None, double least):
    cdef Pruner pruner = Pruner(sums)
    pruner.find_parents()
    pruner.keep_likely(least)
    pruner.keep_best_below()
    return pruner.write()


@cython.final
cdef class Pruner:
    cdef InsideOutside sums
    cdef Graph source
    cdef vector[size_t] first_edges  # By bundle.
    cdef vector[char] is_kept  # By edge.
    cdef vector[char] is_needed  # By cell, like the rest.
    cdef vector[EdgeNumber] best  # The top of its best derivation.
    cdef vector[EdgeNumber] likeliest_parent

    def __cinit__(self, InsideOutside sums):
        self.sums, self.source = sums, sums.graph
        self.is_needed.resize(sums.root + 1)
        find_best_edges(sums.graph, sums.root, sums.rule_scores.data(), self.best)
        self.likeliest_parent.resize(sums.root + 1, EdgeNumber(NONE, NONE, NONE))

    cdef size_t number_of(self, EdgeNumber edge) noexcept:
        cdef Index first = self.source.bundles[edge.bundle].rules.begin
        return self.first_edges[edge.bundle] + (edge.rule - first)

    cdef double uses_of(self, EdgeNumber edge) noexcept:
        return 0 if edge.cell == NONE else edge_uses(self.sums, edge)

    cdef int find_parents(self) except -1:
        cdef Index cell, bundle, child, below, rule
        cdef Range bundles, rules
        cdef EdgeNumber edge
        for cell in range(self.best.size()):
            bundles = self.source.cells[cell].bundles
            for bundle in range(bundles.begin, bundles.end):
                rules = self.source.bundles[bundle].rules
                edge = EdgeNumber(cell, bundle, rules.begin)
                for rule in range(rules.begin, rules.end):
                    if self.sums.rule_scores[rule] > self.sums.rule_scores[edge.rule]:
                        edge.rule = rule
                for child in range(self.source.bundles[bundle].arity):
                    below = child_cell(self.source, bundle, child)
                    if self.uses_of(edge) > self.uses_of(self.likeliest_parent[below]):
                        self.likeliest_parent[below] = edge
                self.first_edges.push_back(self.is_kept.size())
                self.is_kept.resize(self.is_kept.size() + (rules.end - rules.begin))
        return 0

    cdef void keep(self, EdgeNumber edge) noexcept:
        if edge.cell != NONE:
            self.is_kept[self.number_of(edge)] = self.is_needed[edge.cell] = True

    cdef int keep_likely(self, double least) except -1:
        """From the bottom up, so that each cell that keeps an edge also keeps a way to the root."""
        cdef Index cell, bundle, rule
        cdef Range bundles, rules
        cdef double uses
        for cell in range(self.best.size()):
            bundles = self.source.cells[cell].bundles
            for bundle in range(bundles.begin, bundles.end):
                rules = self.source.bundles[bundle].rules
                for rule in range(rules.begin, rules.end):
                    uses = self.uses_of(EdgeNumber(cell, bundle, rule))
                    if uses > 0 and uses >= least:
                        self.keep(EdgeNumber(cell, bundle, rule))
            if self.is_needed[cell]:
                self.keep(self.likeliest_parent[cell])
        return 0

    cdef int keep_best_below(self) except -1:
        cdef Index cell, bundle, child
        cdef Range bundles
        self.is_needed[self.sums.root] = True
        for cell in reversed(range(self.best.size())):
            bundles = self.source.cells[cell].bundles
            if self.is_needed[cell]:
                self.keep(self.best[cell])
                for bundle in range(bundles.begin, bundles.end):
                    for child in range(self.source.bundles[bundle].arity * self.keeps_any(bundle)):
                        self.is_needed[child_cell(self.source, bundle, child)] = True
        return 0

    cdef bint keeps_any(self, Index bundle) noexcept:
        cdef Range rules = self.source.bundles[bundle].rules
        cdef size_t offset
        for offset in range(rules.end - rules.begin):
            if self.is_kept[self.first_edges[bundle] + offset]:
                return True
        return False

    cdef Graph write(self):
        cdef RuleCopier copier = RuleCopier(Outline(self.source, self.sums.root), Graph())
        cdef vector[Index] cell_of = vector[Index](self.best.size(), NONE)
        cdef Index cell, bundle
        cdef Range bundles
        for cell in range(self.best.size()):
            bundles = self.source.cells[cell].bundles
            if self.is_needed[cell]:
                for bundle in range(bundles.begin, bundles.end):
                    if self.keeps_any(bundle):
                        self.write_bundle(copier, EdgeNumber(cell, bundle, NONE), cell_of)
                cell_of[cell] = copier.finish_cell(cell)
        return copier.graph

    cdef int write_bundle(
        self, RuleCopier copier, EdgeNumber edge, vector[Index]& cell_of
    ) except -1:
        cdef Bundle bundle = self.source.bundles[edge.bundle]
        cdef Index rule, child, first = len(copier.graph.table)
        cdef vector[Index] children
        for rule in range(bundle.rules.begin, bundle.rules.end):
            edge.rule = rule
            if self.is_kept[self.number_of(edge)]:
                copier.copy_rule(rule, Origin(OWN_TABLE, NONE))
        for child in range(bundle.arity):
            children.push_back(cell_of[child_cell(self.source, edge.bundle, child)])
        cdef Range rules = Range(first, len(copier.graph.table))
        return copier.graph.add_bundle(rules, children.data(), bundle.arity)
