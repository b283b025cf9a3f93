"""What forests and charts are built from: cells, edges and bundles."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral
from typing import Any

from lmsearch._fast.core import Marker
from lmsearch._fast.forest import PIECE_LABEL, Graph, RuleTable
from lmsearch._util.checks import at_least, finite_by_name, finite_or_masked, listed
from lmsearch._util.pickles import check_version
from lmsearch._util.tokens import Token, check_markers, checked_word, words_of
from lmsearch.errors import InputError

Span = tuple[int, int]
Alignment = tuple[tuple[int, int], ...]
MAX_SPAN_END = 2**31
PICKLE_VERSION = 1  # Of a bundle.


@dataclass(frozen=True, slots=True)
class Cell:
    """A vertex of a forest or chart: a set of competing edges.

    Attributes
    ----------
    index : int
        Its place in `Forest.cells`.
    """

    _graph: Graph = field(repr=False)
    index: int

    @property
    def label(self) -> str | None:
        """Its category, or None."""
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
            described = rules_over(self._graph, rules, children)
            for target, score, features, payload, source, links in described:
                sides = _filled(target, cells), source and _filled(source, cells)
                edges.append(Edge(sides[0], score, features, payload, sides[1], links))
        return edges


@dataclass(frozen=True, init=False)
class Edge:
    """One way to build a cell: words and cells, in output order.

    Parameters
    ----------
    target : str or iterable
        Words and cells. It may start with `BOS` or end with `EOS`. In a `Bundle`, the numbers 0, 1,
        ... stand where cells would.
    score : float
        Added as it is. -inf masks the edge, so that no derivation uses it.
    features : mapping of str to float, optional
        Added with their weights.
    payload : object
        Anything of yours. It comes back in derivations.
    source : str or iterable, optional
        The side that it translates, with the same cells in source order.
    alignment : iterable of tuple
        Links between words, each a position in `source` and one in `target`.
    """

    target: tuple[Token | Cell | int, ...]
    score: float
    features: Mapping[str, float]
    payload: Any
    source: tuple[Token | Cell | int, ...] | None
    alignment: Alignment

    def __init__(
        self,
        target: str | Iterable[Token | Cell | int],
        score: float = 0.0,
        features: Mapping[str, float] | None = None,
        payload: Any = None,
        source: str | Iterable[Token | Cell | int] | None = None,
        alignment: Iterable[tuple[int, int]] = (),
    ) -> None:
        items = _checked_side(target)
        check_markers(items)
        other = None if source is None else _checked_side(source)
        if other is not None and _gaps_in(other) != _gaps_in(items):
            raise InputError("an edge's source must hold the same cells or gaps as its target")
        self.__setstate__(
            [
                items,
                finite_or_masked(score, "an edge's score"),
                finite_by_name(features, "feature") if features else {},
                payload,
                other,
                tuple([_checked_link(link, other or (), items) for link in alignment]),
            ]
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Edge, tuple(getattr(self, name) for name in _EDGE_FIELDS)

    def __setstate__(self, values: Sequence[Any]) -> None:
        """The first release's pickles end with the payload."""
        vars(self).update(zip(_EDGE_FIELDS, [*values, None, ()], strict=False))


_EDGE_FIELDS = [described.name for described in fields(Edge)]


class Bundle:
    """Edges that share their children, prepared once and then applied any number of times.

    `Bundle([Edge([0, "of", 1]), Edge([1, "'s", 0])])(a, b)` stands for two edges over the cells `a`
    and `b`. Search sorts a bundle once, and looks only as far down it as it needs to.

    Parameters
    ----------
    edges : iterable of Edge
        With the numbers 0, 1, ... where cells would stand.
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
            self._rules.append(*(getattr(edge, name) for name in _EDGE_FIELDS))

    def __len__(self) -> int:
        return len(self._rules)

    def __getstate__(self) -> dict[str, Any]:
        return {"version": PICKLE_VERSION, "rules": self._rules, "arity": self._arity}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state, PICKLE_VERSION, "bundle")
        self._rules, self._arity = state["rules"], state["arity"]

    def __call__(
        self, *children: Cell, score: float = 0.0, features: Mapping[str, float] | None = None
    ) -> "AppliedBundle":
        """Its edges over some cells.

        Parameters
        ----------
        *children : Cell
            One for each gap, by number.
        score : float
            Added to each edge's.
        features : mapping of str to float, optional
            Added to each edge's, such as a distortion.

        Returns
        -------
        AppliedBundle
            It stands wherever an edge can.
        """
        if self._arity not in (None, len(children)):
            raise InputError(f"this bundle has {self._arity} gap(s), not {len(children)}")
        values = tuple(finite_by_name(features, "feature").items()) if features else ()
        return AppliedBundle(self, children, finite_or_masked(score, "a bundle's score"), values)


@dataclass(frozen=True, slots=True)
class AppliedBundle:
    """A bundle over some cells, from calling it.

    Parameters
    ----------
    bundle : Bundle
        The edges.
    children : tuple of Cell
        One for each gap.
    score : float
        Added to each edge's.
    features : tuple
        The (name, value) pairs that are added to each edge's.
    """

    bundle: Bundle
    children: tuple[Cell, ...]
    score: float = 0.0
    features: tuple[tuple[str, float], ...] = ()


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
    label = None if label is None else str.__str__(label)
    if span is not None:
        start, stop = span
        span = at_least(0, start, "a span's start"), at_least(start, stop, "a span's end")
        if stop > MAX_SPAN_END:
            raise InputError(f"a span cannot end after {MAX_SPAN_END:,}")
    described = [_describe(graph, edge) for edge in listed(edges, "edges")]
    return Cell(graph, graph.add_cell(described, label, span, not is_stored))


def rules_over(graph: Graph, rules: range, children: Sequence[int]) -> list[Any]:
    """Their descriptions. One that ends a cut edge loses its notes, which fit only the whole."""
    is_cut = any(graph.annotation(child)[0] == PIECE_LABEL for child in children)
    return [(*rule[:4], None, ()) if is_cut else rule for rule in map(graph.rule, rules)]


def index_in(graph: Graph, cell: Cell) -> int:
    if not isinstance(cell, Cell):
        raise TypeError(f"expected a cell, not {cell!r}")
    if cell._graph is not graph:
        raise InputError("this cell belongs to another chart or forest")
    return cell.index


def _describe(graph: Graph, edge: Edge | AppliedBundle) -> tuple[Any, tuple[int, ...]]:
    if isinstance(edge, AppliedBundle):
        rules = edge.bundle._rules, edge.score, edge.features
        return rules, tuple([index_in(graph, cell) for cell in edge.children])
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
    source = edge.source and with_gaps(edge.source, [Cell(graph, child) for child in children])
    rule = tuple(target), edge.score, edge.features, edge.payload, source, edge.alignment
    return rule, tuple(children)


def with_gaps(side: Sequence[Any], children: Sequence[Cell]) -> tuple[Any, ...]:
    """Numbers in place of cells. One that is used twice fills its gaps in the order given."""
    unused: dict[Cell, list[int]] = {}
    for number, child in reversed(list(enumerate(children))):
        unused.setdefault(child, []).append(number)
    return tuple(unused[item].pop() if isinstance(item, Cell) else item for item in side)


def _filled(side: Sequence[Token | int], cells: Sequence[Cell]) -> list[Token | Cell]:
    return [cells[item] if isinstance(item, int) else item for item in side]


def _checked_side(side: str | Iterable[Token | Cell | int]) -> tuple[Token | Cell | int, ...]:
    if isinstance(side, Cell):
        raise TypeError("an edge's side is a list of words and cells; write Edge([cell])")
    return words_of(side) if isinstance(side, str) else tuple(map(_checked_item, side))


def _checked_item(item: Any) -> Token | Cell | int:
    if isinstance(item, Cell | Marker) or type(item) is int:
        return item
    is_gap = not isinstance(item, str | bool) and isinstance(item, Integral)
    return int(item) if is_gap else checked_word(item)


def _gaps_in(side: Sequence[Token | Cell | int]) -> Counter[Cell | int]:
    return Counter(item for item in side if isinstance(item, Cell | int))


def _checked_link(
    link: tuple[int, int], source: Sequence[object], target: Sequence[object]
) -> tuple[int, int]:
    start, end = (at_least(0, position, "a link's position") for position in link)
    if start >= len(source) or end >= len(target):
        raise InputError(f"the link {start}-{end} points outside the edge's source or target")
    return start, end
