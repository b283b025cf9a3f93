"""Adds translations of some of its source's words to a forest."""

from collections.abc import Sequence

from lmsearch._fast.forest import Graph
from lmsearch.forest.contents import Contents, FromGrammar, SpanRule
from lmsearch.forest.forest import Forest, contents_of, forest_of


def with_span_rules(forest: Forest, rules: Sequence[SpanRule]) -> Forest:
    """A copy. Unless it can be parsed again, only the cells that it has already gain edges."""
    contents = contents_of(forest)
    if not rules or not contents.conventions.counts_words:  # A new edge would lack its scores.
        return forest
    if isinstance(contents.unbuilt, FromGrammar):
        made = Contents(contents.unbuilt.with_span_rules(rules), contents.conventions)
    else:
        made = Contents(_with_edges(contents.graph, rules), contents.conventions, contents.root)
    made.source = contents.source
    return forest_of(made)


def _with_edges(graph: Graph, rules: Sequence[SpanRule]) -> Graph:
    copy, by_span = Graph(), {rule.span: rule for rule in rules}
    for cell in range(len(graph)):
        label, span = graph.annotation(cell)
        edges = [(graph.rule(n), below) for some, below in graph.bundles_of(cell) for n in some]
        if span and (rule := by_span.get(span)):
            edges += [((t, 0.0, {}, None, rule.source, rule.links(t)), ()) for t in rule.targets]
        copy.add_cell(list(edges), label, span, False)
    return copy
