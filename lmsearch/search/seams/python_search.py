"""Adapts a cell strategy written in Python to the protocol of searches."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import prod
from typing import Any, cast

from lmsearch._fast.search import CellSearch, OpenSearch, Space
from lmsearch._util.checks import at_least, method_name
from lmsearch.forest.edges import Cell
from lmsearch.search.protocol import BottomUp
from lmsearch.search.seams.beam_views import BeamViews
from lmsearch.search.seams.cell_seam import Bundles, CellStrategy, Filling, Grid, Rule
from lmsearch.search.session import Session

AnyCellStrategy = BottomUp | CellStrategy


def as_bottom_up(search: AnyCellStrategy) -> BottomUp:
    if isinstance(search, BottomUp):
        return search
    if isinstance(search, type) or not callable(getattr(search, "fill", None)):
        raise TypeError(
            "expected a cell strategy, such as ls.Incremental(beam=100) or an object with a "
            f"`fill` method, not {search!r}"
        )
    return PythonSearch(search)


@dataclass(frozen=True, eq=False)
class PythonSearch(BottomUp):
    """Equal to another only over the very same object, which need not be hashable."""

    strategy: CellStrategy
    beam: int | None = None  # How many hypotheses to take, in place of the strategy's own beam.

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PythonSearch) and other.strategy is self.strategy

    def __hash__(self) -> int:
        return id(self.strategy)

    def _start(self, session: Session) -> CellSearch:
        search = session.cell_search(None, _open_search, self, session.beams)
        cast(OpenSearch, search).fill_cell.beam = self.beam or _beam_of(self.strategy)
        return search

    def _with_beam(self, beam: int) -> BottomUp:
        return PythonSearch(self.strategy, beam)


def _open_search(space: Space, search: PythonSearch, beams: BeamViews) -> CellSearch:
    return OpenSearch(space, _CellFiller(search.strategy, beams))


def _beam_of(strategy: CellStrategy) -> int | None:
    beam = getattr(strategy, "beam", None)
    return None if beam is None else at_least(1, beam, method_name(strategy, "beam"))


class _CellFiller:
    """One strategy at work in one search."""

    def __init__(self, strategy: CellStrategy, beams: BeamViews) -> None:
        self._strategy, self._beams = strategy, beams
        self._method = method_name(strategy, "fill")
        self.beam: int | None = None
        self._rules: dict[range, tuple[Rule, ...]] = {}
        self._memo: dict[Any, Any] = {}

    def __call__(self, search: OpenSearch, cell: int, bundles: Bundles) -> bool:
        """Whether the strategy yielded every rule over every combination of hypotheses."""
        grids = [
            Grid(self._rules_of(search, rules), tuple(map(self._beams.of, children)))
            for rules, children in bundles
        ]
        filling = Filling(search, self._beams, Cell(self._beams.graph, cell), bundles, self._memo)
        try:
            hypotheses = self._strategy.fill(grids, filling.scorer) if grids else ()
            if not isinstance(hypotheses, Iterable):
                raise TypeError(f"{self._method} must yield hypotheses, not give {hypotheses!r}")
            pops = 0
            for hypothesis in hypotheses:
                pops += filling.keep(hypothesis, self._method)
                if pops == self.beam:
                    break
        finally:
            filling.close()
        once = dict(zip(bundles, grids, strict=True)).values()  # A cell can repeat a bundle.
        return filling.distinct == sum(len(rules) * prod(map(len, beams)) for rules, beams in once)

    def _rules_of(self, search: OpenSearch, bundle: range) -> tuple[Rule, ...]:
        if bundle not in self._rules:
            described = ((position, *search.rule(position)) for position in bundle)
            self._rules[bundle] = tuple(
                Rule(score, gaps, self._beams.graph, number, position, bundle, self._beams)
                for position, score, number, gaps in described
            )
        return self._rules[bundle]
