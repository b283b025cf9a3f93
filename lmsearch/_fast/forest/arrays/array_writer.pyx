"""A graph's edges as flat arrays, and copies of it that tie each edge to a place in one."""

from libc.stdint cimport int64_t
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Range, address, assign, copy_into

import numpy as np


def list_edges(Graph graph not None, Index root):
    """The cell, bundle and rule of each edge of the cells up to the root, as three columns."""
    cdef vector[EdgeNumber] edges
    cdef Index cell, bundle, rule
    graph.cells.at(root)
    for cell in range(root + 1):
        for bundle in range(graph.cells[cell].bundles.begin, graph.cells[cell].bundles.end):
            for rule in range(graph.bundles[bundle].rules.begin, graph.bundles[bundle].rules.end):
                edges.push_back(EdgeNumber(cell, bundle, rule))
    return copy_into(np.empty((edges.size(), 3), np.uint32), edges.data())


def write_arrays(Graph graph not None, listed):
    """For edges from `list_edges`: offsets and symbols, and three arrays of their features."""
    cdef const EdgeNumber* edges = <const EdgeNumber*>address(listed, "uint32", 3 * len(listed))
    cdef vector[int64_t] offsets = [0], starts = [0], symbols, columns
    cdef vector[double] values
    cdef RuleTable table = graph.table
    cdef size_t edge
    cdef Index position
    cdef Token token
    cdef Rule rule
    for edge in range(len(listed)):
        rule = table.rules.at(edges[edge].rule)
        for position in range(rule.tokens.begin, rule.tokens.end):
            token = table.tokens[position]
            symbols.push_back(
                <int64_t>child_cell(graph, edges[edge].bundle, child_of(token))
                if is_gap(token) else ~<int64_t>token
            )
        for position in range(rule.features.begin, rule.features.end):
            columns.push_back(table.feature_numbers[position])
            values.push_back(table.feature_values[position])
        offsets.push_back(symbols.size())
        starts.push_back(values.size())
    floats = copy_into(np.empty(values.size()), values.data())
    return integers(offsets), integers(symbols), integers(starts), integers(columns), floats


cdef object integers(vector[int64_t]& numbers):
    return copy_into(np.empty(numbers.size(), np.int64), numbers.data())


def list_spans(Graph graph not None, Index root):
    """A cell with none has -1 twice."""
    cdef vector[int64_t] bounds
    cdef Index cell
    cdef Range span
    for cell in range(root + 1):
        span = graph.cells.at(cell).span
        bounds.push_back(-1 if span.begin == NONE else <int64_t>span.begin)
        bounds.push_back(-1 if span.begin == NONE else <int64_t>span.end)
    return integers(bounds).reshape(-1, 2)


def list_rules(RuleTable table not None):
    """By rule: its score, its index or -1, and the part of its score that is not its index's."""
    cdef vector[double] scores, rests
    cdef vector[int64_t] indices
    cdef Index rule
    cdef bint has_index
    for rule in range(table.rules.size()):
        has_index = table.index_count and table.indices[rule].index != NONE
        scores.push_back(table.rules[rule].score)
        indices.push_back(<int64_t>table.indices[rule].index if has_index else -1)
        rests.push_back(table.indices[rule].bonus if has_index else scores.back())
    return (
        copy_into(np.empty(scores.size()), scores.data()),
        integers(indices),
        copy_into(np.empty(rests.size()), rests.data()),
    )


def with_indices(Graph graph not None, Index root):
    """A copy in which each edge has a rule of its own, with its place in `list_edges` as index."""
    cdef RuleCopier copier = RuleCopier(Outline(graph, root), Graph())
    cdef Index cell, bundle, rule, copy
    for cell in range(root + 1):
        for bundle in range(graph.cells[cell].bundles.begin, graph.cells[cell].bundles.end):
            copy = copier.graph.table.rules.size()
            for rule in range(graph.bundles[bundle].rules.begin, graph.bundles[bundle].rules.end):
                copier.copy_rule(rule, Origin(OWN_TABLE, NONE))
            copier.graph.add_bundle(
                Range(copy, copier.graph.table.rules.size()),
                children_of(graph, bundle),
                graph.bundles[bundle].arity,
            )
        copier.finish_cell(cell)
    copier.graph.table.begin_indices(copier.graph.edge_count)
    for rule in range(copier.graph.edge_count):
        copier.graph.table.indices[rule].index = rule
    return copier.graph


def with_indexed_scores(Graph graph not None, Index root, scores):
    """A copy of the cells up to the root."""
    cdef const double* by_index = <const double*>address(scores, "float64", graph.table.index_count)
    cdef Graph copy = Graph()
    cdef RuleTable table = graph.table.clone()
    cdef Index cell, bundle, rule
    cdef EdgeIndex tie
    table.has_masked = False
    for rule in range(table.rules.size()):
        tie = table.indices[rule] if table.index_count else EdgeIndex(NONE, 0)
        if tie.index != NONE:
            table.rules[rule].score = by_index[tie.index] + tie.bonus
        table.has_masked |= is_masked(table, rule)
    copy.table = table
    copy.labels.add_all(&graph.labels)
    assign(copy.children, graph.children)
    for cell in range(root + 1):
        for bundle in range(graph.cells.at(cell).bundles.begin, graph.cells[cell].bundles.end):
            copy.bundles.push_back(graph.bundles[bundle])
        copy.finish_cell(graph.cells[cell].label, graph.cells[cell].span)
    return copy
