"""What a stateful feature makes of one derivation, with no search and no recombination."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lmsearch._fast.search import CompiledFeature
from lmsearch.forest.derivation import Derivation, Side, records_of
from lmsearch.forest.edges import Bundle, Cell, Edge, Span
from lmsearch.forest.forest import Forest
from lmsearch.forest.pieces import take_children
from lmsearch.search.decoding import run_task, task_for
from lmsearch.search.result import session_of
from lmsearch.search.strategies import Exhaustive

Values = dict[str, float]


@dataclass(frozen=True, init=False)
class PlainEdge(Edge):
    """With numbers for gaps, as a feature gets it."""

    target: Side
    source: Side | None
    label: str | None
    span: Span | None
    index: tuple[int, float] | None


def placed(
    fields: Sequence[Any], label: str | None = None, span: Span | None = None, index: Any = None
) -> PlainEdge:
    """From the fields of an `Edge`, which are not checked."""
    edge = PlainEdge.__new__(PlainEdge)
    edge.__setstate__(fields)
    vars(edge).update(label=label, span=span, index=index)
    return edge


def edges_of(derivation: Derivation) -> list[PlainEdge]:
    """In preorder. A derivation does not hold its edges' own scores, so they are 0."""
    pairs = zip(*records_of(derivation), strict=True)
    return [
        placed((target, 0.0, features, payload, source, links), label, span)
        for (target, payload, label, span), (source, links, features) in pairs
    ]


def values_of(features: Iterable[Any], preorder: Sequence[PlainEdge]) -> Values | None:
    """Their totals over a whole sentence, or None if one of them rejects it."""
    totals = Counter[str]()
    for feature in features:
        is_compiled = isinstance(feature, CompiledFeature)
        values = _searched(feature, preorder) if is_compiled else _finished(feature, preorder)
        if values is None:
            return None
        totals.update(values)
    return dict(totals)


def scored(feature: Any, preorder: Sequence[PlainEdge]) -> tuple[Values, Any] | None:
    """The totals and the state of part of a sentence."""
    totals, states = Counter({feature.name: 0.0}), list[Any]()
    for edge in reversed(preorder):
        answer = feature.score(edge, take_children(edge.target, states))
        if answer is None:
            return None
        totals.update(_named(feature, answer[0]))
        states.append(answer[1])
    return dict(totals), states[0]


def _finished(feature: Any, preorder: Sequence[PlainEdge]) -> Values | None:
    if (answer := scored(feature, preorder)) is None:
        return None
    totals = Counter(answer[0])
    if hasattr(feature, "finish"):
        if (last := feature.finish(answer[1])) is None:
            return None
        totals.update(_named(feature, last))
    return dict(totals)


def _searched(feature: Any, preorder: Sequence[PlainEdge]) -> Values | None:
    """Only search can call a compiled feature, so it gets a forest of this one derivation."""
    forest, cells = Forest(), list[Cell]()
    for edge in reversed(preorder):
        bare = Edge(edge.target, edge.score, edge.features, edge.payload)
        applied = Bundle([bare])(*take_children(edge.target, cells))
        cells.append(forest.add([applied], label=edge.label, span=edge.span))
    result = run_task(Exhaustive(), task_for(forest, None, {}, [feature]))
    if (best := result.best) is None:
        return None
    own = Counter[str]()
    for edge in preorder:
        own.update(edge.features)
    return {name: best.features[name] - own[name] for name in session_of(result).scored_names}


def _named(feature: Any, value: Any) -> Mapping[str, float]:
    return value if isinstance(value, Mapping) else {feature.name: value}
