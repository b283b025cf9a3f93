"""Runs a cell strategy written in Python, and checks what it yields."""

from collections.abc import Iterable
from typing import Any

from lmsearch._fast.open_search import OpenSearch
from lmsearch.checks import at_least, method_name
from lmsearch.errors import InputError
from lmsearch.forest.edges import Cell
from lmsearch.search.beams import Beams
from lmsearch.search.cell_seam import CellStrategy, Grid, Hypothesis, Rule, Scorer

Bundles = list[tuple[range, tuple[int, ...]]]


class PythonSearch:
    """One strategy at work in one search."""

    def __init__(self, strategy: CellStrategy, beams: Beams) -> None:
        self._strategy, self._beams = strategy, beams
        self._method = method_name(strategy, "fill")
        beam = getattr(strategy, "beam", None)
        self._beam = None if beam is None else at_least(1, beam, method_name(strategy, "beam"))
        self._rules: dict[range, tuple[Rule, ...]] = {}
        self._memo: dict[Any, Any] = {}

    def __call__(self, search: OpenSearch, cell: int, bundles: Bundles) -> None:
        grids = [
            Grid(self._rules_of(search, rules), tuple(map(self._beams.of, children)))
            for rules, children in bundles
        ]
        scorer = Scorer(search, self._beams, Cell(self._beams.graph, cell), self._memo)
        try:
            hypotheses = self._strategy.fill(grids, scorer) if grids else ()
            if not isinstance(hypotheses, Iterable):
                raise TypeError(f"{self._method} must yield hypotheses, not give {hypotheses!r}")
            self._keep(search, hypotheses, set(bundles))
        finally:
            scorer._thread = None

    def _keep(self, search: OpenSearch, hypotheses: Iterable[object], bundles: set[Any]) -> None:
        pops = 0
        for hypothesis in hypotheses:
            if not isinstance(hypothesis, Hypothesis) or hypothesis._made_of is None:
                raise TypeError(
                    f"{self._method} must yield what scorer.combine returns, not {hypothesis!r}"
                )
            rule, children = hypothesis._made_of
            bundle = rule._bundle, tuple(child._cell for child in children)
            if hypothesis._owner is not self._beams or bundle not in bundles:
                raise InputError(
                    f"{self._method} yielded a hypothesis that is in none of its grids"
                )
            pops += search.keep(rule._position, [child._number for child in children])
            if pops == self._beam:
                return

    def _rules_of(self, search: OpenSearch, bundle: range) -> tuple[Rule, ...]:
        if bundle not in self._rules:
            described = ((position, *search.rule(position)) for position in bundle)
            self._rules[bundle] = tuple(
                Rule(score, gaps, self._beams.graph, number, position, bundle, self._beams)
                for position, score, number, gaps in described
            )
        return self._rules[bundle]
