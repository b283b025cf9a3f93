"""A sentence or lattice, and maybe its tree, as the chart parser takes them."""

from collections.abc import Sequence
from typing import Any, Literal

from lmsearch._fast.forest import Outline, RuleTable
from lmsearch._fast.scfg import ParseInput, parse
from lmsearch._util.tokens import BOS, EOS
from lmsearch.forest.contents import RankAll, SpanRule
from lmsearch.forest.edges import Span
from lmsearch.lattices.graph import Incoming
from lmsearch.scfg.dialects import DIALECTS
from lmsearch.scfg.loading import Layer, Options, Rules
from lmsearch.trees.tree import Tree

Constraint = Literal["hard", "soft"]

DEFAULT_MAX_SPAN = 10
MANY_LABELS = 32  # With more, parsing waits for the search, which may want few of them.


class Parse:
    """An `Unbuilt` forest."""

    def __init__(
        self,
        rules: Rules,
        options: Options,
        nodes: Incoming,
        max_span: int | None,
        tree: Tree | None,
        constraint: Constraint,
        span_rules: Sequence[SpanRule] = (),
    ) -> None:
        self.shared, self._grammar = [layer.shared for layer in rules.layers], rules
        self._options, self._input = options, _input_of(rules, options, nodes, max_span, span_rules)
        self._given = nodes, max_span, tree, constraint, rules.max_span
        if tree is not None:
            tags = [(tag, start, start + 1) for start, tag in enumerate(tree.tags)]
            features = {"TreeMatch": 1.0}, {"TreeCross": 1.0}
            self._input.add_tree([*tree.brackets, *tags], constraint == "hard", *features)
            self._input.set_inner_spans(_inner_spans(tree))
        self._whole = parse(self._input) if len(rules.labels) <= MANY_LABELS else None

    @property
    def is_parsed(self) -> bool:
        return self._whole is not None

    @property
    def own_table(self) -> RuleTable:
        return self._input.table

    @property
    def description(self) -> Any:
        layers = [layer.digest for layer in self._grammar.layers]
        return [layers, self.own_table, repr(self._given), self._grammar.goal]

    def with_span_rules(self, rules: Sequence[SpanRule]) -> "Parse":
        nodes, max_span, tree, constraint, _ = self._given
        taken = {position for rule in rules for position in range(*rule.span)}
        others = [[arc for arc in arcs if arc[0] not in taken] for arcs in nodes]
        return Parse(self._grammar, self._options, others, max_span, tree, constraint, rules)

    def outline(self) -> Outline:
        return self._whole or parse(self._input)

    def narrow_outline(self, most_labels: int, rankers: Sequence[RankAll]) -> Outline:
        if len(self._grammar.labels) <= max(most_labels, MANY_LABELS):
            return self.outline()
        pairs = zip(rankers, self._grammar.layers, strict=True)
        rankings = tuple(rank_all(layer.index.group_starts()) for rank_all, layer in pairs)
        outline = parse(self._input, rankings, most_labels)
        return outline if outline.graph.edge_count else self.outline()


def _input_of(
    rules: Rules,
    options: Options,
    nodes: Incoming,
    max_span: int | None,
    span_rules: Sequence[SpanRule],
) -> ParseInput:
    dialect = DIALECTS[options.format]
    indexes, shift = tuple(layer.index for layer in rules.layers), int(dialect.has_markers)
    spans = [min(_span_of(layer, rules, max_span), len(nodes) + 1) for layer in rules.layers]
    source = ParseInput(indexes, spans, options.glue is True, rules.goal)
    source.takes_any_goal, source.limits_unary = options.takes_any_goal, dialect.limits_unary
    copies_of, source.copies_known_words = options.copying or dialect.copying(rules.default_label)
    if options.declared:
        source.table.append((), 0, dict.fromkeys(options.declared, 0), None, None, ())
    source.add_node(0, [], None)
    if dialect.has_markers:
        source.add_node(0, [(0, BOS, {})], None)
    ending_at = {rule.span[1]: rule for rule in span_rules}
    for position, arcs in enumerate(nodes[1:], 1):
        shifted = [(start + shift, word, features) for start, word, features in arcs if word]
        source.add_node(position, shifted, copies_of if options.pass_through else None)
        if rule := ending_at.get(position):  # It takes the labels of a word that is passed through.
            labels = dict.fromkeys(copy.label for copy in copies_of(rule.source[0]))
            edges = [(label, t, rule.links(t)) for label in labels for t in rule.targets]
            source.add_phrase(rule.start + shift, rule.source, edges)
    if dialect.has_markers:
        source.add_node(len(nodes) - 1, [(len(nodes), EOS, {})], None)
    return source


def _span_of(layer: Layer, rules: Rules, asked: int | None) -> int:
    """A limit that is asked for wins over a table's own, unless the table is glue."""
    if layer.max_span is None:
        return asked or rules.max_span or DEFAULT_MAX_SPAN
    is_glue = not layer.max_span or layer.index.has_word(" <s>")
    return asked if asked and not is_glue else layer.max_span


def _inner_spans(tree: Tree) -> list[Span | None]:
    spans: list[Span | None] = [None] * (len(tree.words) + 1)
    for _, start, stop in tree.brackets:  # Smaller ones come later.
        spans[start + 1 : stop] = [(start, stop)] * (stop - start - 1)
    return spans
