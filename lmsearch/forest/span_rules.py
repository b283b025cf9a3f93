"""Adds translations of some of its source's words to a forest."""

from collections.abc import Sequence
from typing import Any

from lmsearch._fast.forest import Graph
from lmsearch.forest.contents import FromGrammar, SpanRule
from lmsearch.forest.forest import Forest, contents_of, forest_of


def with_span_rules(forest: Forest, rules: Sequence[SpanRule]) -> Forest:
    """A copy. Unless it can be parsed again, only the cells that it has already gain edges."""
    contents = contents_of(forest)
    if not rules or not contents.conventions.counts_words:  # A new edge would lack its scores.
        return forest
    if isinstance(contents.unbuilt, FromGrammar):
        return forest_of(contents.like(contents.unbuilt.with_span_rules(rules)))
    return forest_of(contents.like(_with_edges(contents.graph, rules), contents.root))


def _with_edges(graph: Graph, rules: Sequence[SpanRule]) -> Graph:
    copy, by_span, indices = Graph(), {rule.span: rule for rule in rules}, list[Any]()
    for cell in range(len(graph)):
        label, span = graph.annotation(cell)
        numbers = [(number, below) for some, below in graph.bundles_of(cell) for number in some]
        edges: list[Any] = [(graph.rule(number), below) for number, below in numbers]
        if span and (rule := by_span.get(span)):
            edges += [((t, 0.0, {}, None, rule.source, rule.links(t)), ()) for t in rule.targets]
        indices += (graph.table.index_of(number) for number, _ in numbers)
        indices += [None] * (len(edges) - len(numbers))
        copy.add_cell(edges, label, span, False)
    copy.table.set_indices(graph.table.index_count, indices)
    return copy
