"""The two ways to run a strategy: over a whole forest, or one cell at a time."""

import time
from collections.abc import Iterable, Mapping
from itertools import repeat
from typing import cast

from lmsearch._fast.graph import Graph
from lmsearch.checks import finite_by_name, listed
from lmsearch.errors import InputError
from lmsearch.forest.conventions import ConventionsName, conventions_of
from lmsearch.forest.derivation import Derivation
from lmsearch.forest.edges import AppliedBundle, Cell, Edge, Span, add_cell, index_in
from lmsearch.forest.forest import Forest
from lmsearch.lm.model import LanguageModel
from lmsearch.search.cell_seam import Hypothesis
from lmsearch.search.coarse_to_fine import CoarseToFine, Plan, plan_search
from lmsearch.search.features import Feature
from lmsearch.search.forest_seam import ForestStrategy, run_forest_strategy
from lmsearch.search.result import Result
from lmsearch.search.session import AnyCellStrategy, Session, check_model
from lmsearch.search.strategies import CubePruning, Incremental

Strategy = AnyCellStrategy | ForestStrategy | CoarseToFine


def decode(
    forest: Forest,
    lm: LanguageModel,
    weights: Mapping[str, float],
    search: Strategy | None = None,
    *,
    features: Iterable[Feature] = (),
    minimize: bool = True,
    recombine: bool = True,
) -> Result:
    """Searches a forest for the derivations with the highest weighted score.

    The default search is `CoarseToFine()`, or `Incremental()` if there are `features`, which are
    stateful features of yours. `minimize` and `recombine` switch off state minimization and
    recombination, which changes what a beam holds but no derivation's score.
    """
    if not isinstance(forest, Forest):
        raise TypeError(f"expected a Forest, not {forest!r}")
    check_model(lm)
    checked, stateful = finite_by_name(weights, "weight"), listed(features, "features")

    def new_session(graph: Graph) -> Session:
        switches = {"minimize": minimize, "recombine": recombine}
        return Session(graph, lm, checked, stateful, forest._conventions, **switches)

    if search is None:  # The coarse pass knows nothing of stateful features.
        search = Incremental() if stateful else CoarseToFine()
    if isinstance(search, CoarseToFine):
        started = time.perf_counter()
        plan = search.beam and plan_search(forest, lm, checked, search.beam)
        if plan and (result := _follow(plan, search, new_session(plan.graph), started)):
            return result
        search = search.search(search.beam)
    root, session = forest.root.index, new_session(forest._graph)
    with session.turn():
        if hasattr(search, "search") and callable(search.search) and not isinstance(search, type):
            run_forest_strategy(cast(ForestStrategy, search), forest, session)
        else:
            session.start(cast(AnyCellStrategy, search)).fill_below(root)
    return Result(session, root)


def _follow(plan: Plan, strategy: CoarseToFine, session: Session, started: float) -> Result | None:
    """None if stateful features reject all that the plan keeps."""
    session.seconds = time.perf_counter() - started
    with session.turn():
        if strategy.search in (Incremental, CubePruning):
            session.start(strategy.search(None)).fill_all(plan.beams, plan.widths, plan.hope)
        else:
            searches = {beam: strategy.search(beam) for beam in set(plan.beams.tolist())}
            for cell, beam in enumerate(plan.beams.tolist()):
                session.start(searches[beam]).fill_cells(cell, cell + 1)
    result = Result(session, len(plan.graph) - 1)
    return None if result._goal is None else result


class Chart:
    """Search for a decoder that does its own parsing, and hands over one cell at a time.

    The options are those of `decode` and of `Forest`. The search must be a cell strategy.
    """

    def __init__(
        self,
        lm: LanguageModel,
        weights: Mapping[str, float],
        search: AnyCellStrategy | None = None,
        *,
        features: Iterable[Feature] = (),
        minimize: bool = True,
        recombine: bool = True,
        count_markers: bool | None = None,
        conventions: ConventionsName = "cdec",
    ) -> None:
        self._graph = Graph()
        scoring = conventions_of(conventions, count_markers)
        switches = {"minimize": minimize, "recombine": recombine}
        self._session = Session(self._graph, lm, weights, features, scoring, **switches)
        self._search = self._session.start(Incremental() if search is None else search)

    def fill(
        self,
        edges: Iterable[Edge | AppliedBundle],
        *,
        label: str | None = None,
        span: Span | None = None,
    ) -> Cell:
        """Makes a cell from competing edges, and searches it."""
        return self.fill_many([edges], labels=[label], spans=[span])[0]

    def fill_many(
        self,
        cells: Iterable[Iterable[Edge | AppliedBundle]],
        *,
        labels: Iterable[str | None] | None = None,
        spans: Iterable[Span | None] | None = None,
    ) -> list[Cell]:
        """`fill` for each of some cells that are not each other's children, in one call."""
        given = [listed(edges, "edges") for edges in cells]  # A generator may itself fill cells.
        notes = [list(repeat(None, len(given)) if n is None else n) for n in (labels, spans)]
        if any(len(column) != len(given) for column in notes):
            raise InputError(f"expected a label and a span for each of {len(given)} cells")
        with self._session.turn():
            first = len(self._graph)
            made = [add_cell(self._graph, *cell) for cell in zip(given, *notes, strict=True)]
            self._search.fill_cells(first, len(self._graph))
        return made

    def hypotheses(self, cell: Cell) -> tuple[Hypothesis, ...]:
        """A cell's beam, best first: each hypothesis's score and state."""
        with self._session.turn():
            return self._session.beams.of(index_in(self._graph, cell))

    def derivations(self, cell: Cell) -> list[Derivation]:
        """The best derivation of each of `hypotheses`, with no marker added."""
        return [next(self._session.derivations(h._number, False)) for h in self.hypotheses(cell)]

    def finish(self, root: Cell) -> Result:
        """Takes a cell's hypotheses as whole sentences. The chart can still be filled further."""
        return Result(self._session, index_in(self._graph, root))
