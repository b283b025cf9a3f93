"""The two ways to run a strategy: over a whole forest, or one cell at a time."""

from collections.abc import Iterable, Mapping

from lmsearch._fast.graph import Graph
from lmsearch.forest.derivation import Derivation
from lmsearch.forest.edges import AppliedBundle, Cell, Edge, Span, add_cell, index_in
from lmsearch.forest.forest import Forest
from lmsearch.lm.model import LanguageModel
from lmsearch.search.result import Result
from lmsearch.search.session import Session
from lmsearch.search.strategies import Strategy


def decode(
    forest: Forest,
    lm: LanguageModel,
    weights: Mapping[str, float],
    search: Strategy | None = None,
) -> Result:
    """Searches a forest for the derivations with the highest weighted score."""
    if not isinstance(forest, Forest):
        raise TypeError(f"expected a Forest, not {forest!r}")
    root = forest.root.index
    session = Session(forest._graph, lm, weights, forest.count_markers)
    with session.turn():
        session.start(search).fill_below(root)
    return Result(session, root)


class Chart:
    """Search for a decoder that does its own parsing, and hands over one cell at a time."""

    def __init__(
        self,
        lm: LanguageModel,
        weights: Mapping[str, float],
        search: Strategy | None = None,
        *,
        count_markers: bool = False,
    ) -> None:
        self._graph = Graph()
        self._session = Session(self._graph, lm, weights, count_markers)
        self._search = self._session.start(search)

    def fill(
        self,
        edges: Iterable[Edge | AppliedBundle],
        *,
        label: str | None = None,
        span: Span | None = None,
    ) -> Cell:
        """Makes a cell from competing edges, and searches it."""
        edges = list(edges)  # A generator may itself fill cells.
        with self._session.turn():
            cell = add_cell(self._graph, edges, label, span)
            self._search.fill_cells(cell.index, cell.index + 1)
        return cell

    def hypotheses(self, cell: Cell) -> list[Derivation]:
        """The best derivation for each state in a cell's beam, best first, with no marker added."""
        with self._session.turn():
            beam = self._session.space.hypotheses(index_in(self._graph, cell))
        return [next(self._session.derivations(hypothesis, False)) for hypothesis in beam]

    def finish(self, root: Cell) -> Result:
        """Takes a cell's hypotheses as whole sentences. The chart can still be filled further."""
        return Result(self._session, index_in(self._graph, root))
