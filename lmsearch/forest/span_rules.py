"""Gives some of a forest's source words their only translations."""

from collections.abc import Sequence
from typing import Any

from lmsearch._fast.forest import Graph
from lmsearch.forest.contents import FromGrammar, SpanRule
from lmsearch.forest.edges import Span
from lmsearch.forest.forest import Forest, contents_of, forest_of


def with_span_rules(forest: Forest, rules: Sequence[SpanRule]) -> Forest:
    """A copy, unless that would have no derivation.

    If it cannot be parsed again, a rule counts only where some cell has its span.
    """
    contents = contents_of(forest)
    if not rules or not contents.conventions.counts_words:  # A new edge would lack its scores.
        return forest
    if isinstance(contents.unbuilt, FromGrammar):
        parse = contents.unbuilt.with_span_rules(rules)
        return forest_of(contents.like(parse)) if parse.outline().graph.edge_count else forest
    made = forest_of(contents.like(_with_edges(contents.graph, rules), contents.root))
    return made if made.count_derivations() else forest


def _with_edges(graph: Graph, rules: Sequence[SpanRule]) -> Graph:
    spans = [graph.annotation(cell)[1] for cell in range(len(graph))]
    by_span, copy, indices = {r.span: r for r in rules if r.span in spans}, Graph(), list[Any]()
    for cell, span in enumerate(spans):
        edges: list[Any] = []
        if span and (rule := by_span.get(span)):
            edges += [((t, 0.0, {}, None, rule.source, rule.links(t)), ()) for t in rule.targets]
            indices += [None] * len(edges)
        within = [term for term in by_span if _holds(span, term)]
        for numbers, children in () if edges else graph.bundles_of(cell):
            if all(any(_holds(spans[child], term) for child in children) for term in within):
                edges += [(graph.rule(number), children) for number in numbers]
                indices += map(graph.table.index_of, numbers)
        copy.add_cell(edges, *graph.annotation(cell), False)
    copy.table.set_indices(graph.table.index_count, indices)
    return copy


def _holds(span: Span | None, part: Span) -> bool:
    return span is not None and span[0] <= part[0] and part[1] <= span[1]
