"""The best derivation of each cell, with no model."""

from libc.math cimport INFINITY
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Range, address, copy_into

import numpy as np


def best_counts(Graph graph not None, Index root, scores):
    """The root's best score, and how often its derivation uses each rule."""
    cdef const double* by_rule = <const double*>address(scores, "float64", graph.table.rules.size())
    cdef vector[double] counts = vector[double](graph.table.rules.size())
    cdef vector[EdgeNumber] best
    cdef double score
    graph.cells.at(root)
    graph.readers += 1
    try:
        with nogil:
            score = find_best_edges(graph, root, by_rule, best)
            count_uses(graph, best, counts.data())
    finally:
        graph.readers -= 1
    return score, copy_into(np.empty(counts.size()), counts.data())


cdef double find_best_edges(
    Graph graph, Index root, const double* scores, vector[EdgeNumber]& best
) except? -1 nogil:
    """By cell, the top of its best derivation, or NONE thrice. Of equals it takes the first."""
    cdef vector[double] inside
    cdef Index cell, bundle, rule, child, top
    cdef Range rules
    cdef double score
    inside.resize(root + 1, -INFINITY)
    best.assign(inside.size(), EdgeNumber(NONE, NONE, NONE))
    for cell in range(root + 1):
        for bundle in range(graph.cells[cell].bundles.begin, graph.cells[cell].bundles.end):
            rules = graph.bundles[bundle].rules
            top = rules.begin
            for rule in range(rules.begin + 1, rules.end):
                top = rule if scores[rule] > scores[top] else top
            score = scores[top]
            for child in range(graph.bundles[bundle].arity):
                score += inside[child_cell(graph, bundle, child)]
            if score > inside[cell]:
                check_overflow(score)
                inside[cell], best[cell] = score, EdgeNumber(cell, bundle, top)
    return inside[root]


cdef int count_uses(Graph graph, vector[EdgeNumber]& best, double* by_rule) except -1 nogil:
    cdef vector[double] uses
    cdef Index cell, child
    uses.resize(best.size())
    uses[best.size() - 1] = 1
    for cell in reversed(range(best.size())):
        if uses[cell] and best[cell].rule != NONE:
            by_rule[best[cell].rule] += uses[cell]
            for child in range(graph.bundles[best[cell].bundle].arity):
                uses[child_cell(graph, best[cell].bundle, child)] += uses[cell]
    return 0
