"""What forests and charts are built from: cells, edges and bundles."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from lmsearch._fast.core import Marker
from lmsearch._fast.forest import Graph, RuleTable
from lmsearch._util.checks import at_least, finite, finite_by_name, listed
from lmsearch._util.pickles import check_version
from lmsearch._util.tokens import Token, check_markers, checked_word, words_of
from lmsearch.errors import InputError

Span = tuple[int, int]
MAX_SPAN_END = 2**31
PICKLE_VERSION = 1  # Of a bundle.


@dataclass(frozen=True, slots=True)
class Cell:
    """A vertex of a forest or chart: a set of competing edges."""

    _graph: Graph = field(repr=False)
    index: int

    @property
    def label(self) -> str | None:
        return self._graph.annotation(self.index)[0]

    @property
    def span(self) -> Span | None:
        """The source words that it covers, as a slice's start and stop."""
        return self._graph.annotation(self.index)[1]

    @property
    def edges(self) -> list["Edge"]:
        """Its edges, one for each member of each bundle."""
        edges = []
        for rules, children in self._graph.bundles_of(self.index):
            cells = [Cell(self._graph, child) for child in children]
            for target, score, features, payload in map(self._graph.rule, rules):
                filled = [cells[item] if isinstance(item, int) else item for item in target]
                edges.append(Edge(filled, score=score, features=features, payload=payload))
        return edges


@dataclass(frozen=True, slots=True, init=False)
class Edge:
    """One way to build a cell: words and cells, in output order.

    `score` is added as it is, and `features` are weighted. `payload` is anything of yours; it
    comes back in derivations. In a `Bundle`, the numbers 0, 1, ... stand where cells would.
    """

    target: tuple[Token | Cell | int, ...]
    score: float
    features: Mapping[str, float]
    payload: Any

    def __init__(
        self,
        target: str | Iterable[Token | Cell | int],
        score: float = 0.0,
        features: Mapping[str, float] | None = None,
        payload: Any = None,
    ) -> None:
        if isinstance(target, Cell):
            raise TypeError("an edge's target is a list of words and cells; write Edge([cell])")
        items = words_of(target) if isinstance(target, str) else tuple(map(_checked_item, target))
        check_markers(items)
        object.__setattr__(self, "target", items)
        object.__setattr__(self, "score", finite(score, "an edge's score"))
        object.__setattr__(self, "features", finite_by_name(features or {}, "feature"))
        object.__setattr__(self, "payload", payload)


class Bundle:
    """Edges that share their children, prepared once and then applied any number of times.

    `Bundle([Edge([0, "of", 1]), Edge([1, "'s", 0])])(a, b)` stands for two edges over the cells
    `a` and `b`. Search sorts a bundle once, and looks only as far down it as it needs to.
    """

    def __init__(self, edges: Iterable[Edge]) -> None:
        self._rules = RuleTable()
        self._arity: int | None = None
        for edge in edges:
            if not isinstance(edge, Edge) or any(isinstance(item, Cell) for item in edge.target):
                raise TypeError(f"a bundle takes edges with numbers for gaps, not {edge!r}")
            gaps = sorted(item for item in edge.target if isinstance(item, int))
            self._arity = len(gaps) if self._arity is None else self._arity
            if gaps != list(range(self._arity)):
                raise InputError(
                    f"each edge of this bundle must use the gaps {list(range(self._arity))} "
                    f"once each, but one uses {gaps}"
                )
            self._rules.append(edge.target, edge.score, edge.features, edge.payload)

    def __len__(self) -> int:
        return len(self._rules)

    def __getstate__(self) -> dict[str, Any]:
        return {"version": PICKLE_VERSION, "rules": self._rules, "arity": self._arity}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state, PICKLE_VERSION, "bundle")
        self._rules, self._arity = state["rules"], state["arity"]

    def __call__(self, *children: Cell) -> "AppliedBundle":
        if self._arity not in (None, len(children)):
            raise InputError(f"this bundle has {self._arity} gap(s), not {len(children)}")
        return AppliedBundle(self, children)


@dataclass(frozen=True, slots=True)
class AppliedBundle:
    bundle: Bundle
    children: tuple[Cell, ...]


def add_cell(
    graph: Graph,
    edges: Iterable[Edge | AppliedBundle],
    label: str | None,
    span: Span | None,
    *,
    is_stored: bool = False,
) -> Cell:
    """A stored cell is taken wherever its markers lie, since a grammar can have put them there."""
    if not isinstance(label, str | None):
        raise TypeError(f"a label must be a string, not {label!r}")
    if span is not None:
        start, stop = span
        span = at_least(0, start, "a span's start"), at_least(start, stop, "a span's end")
        if stop > MAX_SPAN_END:
            raise InputError(f"a span cannot end after {MAX_SPAN_END:,}")
    described = [_describe(graph, edge) for edge in listed(edges, "edges")]
    return Cell(graph, graph.add_cell(described, label, span, not is_stored))


def index_in(graph: Graph, cell: Cell) -> int:
    if not isinstance(cell, Cell):
        raise TypeError(f"expected a cell, not {cell!r}")
    if cell._graph is not graph:
        raise InputError("this cell belongs to another chart or forest")
    return cell.index


def _describe(graph: Graph, edge: Edge | AppliedBundle) -> tuple[Any, tuple[int, ...]]:
    if isinstance(edge, AppliedBundle):
        return edge.bundle._rules, tuple([index_in(graph, cell) for cell in edge.children])
    if not isinstance(edge, Edge):
        raise TypeError(f"expected an Edge, or a Bundle called on its children, not {edge!r}")
    children: list[int] = []
    target: list[Token | int] = []
    for item in edge.target:
        if isinstance(item, str | Marker):
            target.append(item)
        elif isinstance(item, int):
            raise InputError(f"the gap {item} means nothing outside a Bundle; put a cell there")
        else:
            target.append(len(children))
            children.append(index_in(graph, item))
    return (tuple(target), edge.score, edge.features, edge.payload), tuple(children)


def _checked_item(item: Token | Cell | int) -> Token | Cell | int:
    return item if isinstance(item, Cell | Marker) or type(item) is int else checked_word(item)
