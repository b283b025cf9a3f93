"""The two ways to run a strategy: over a whole forest, or one cell at a time."""

from collections.abc import Iterable, Mapping
from itertools import repeat

from lmsearch._fast.forest import Graph
from lmsearch._util.checks import listed
from lmsearch.errors import InputError
from lmsearch.forest.conventions import ConventionsName, conventions_of
from lmsearch.forest.derivation import Derivation
from lmsearch.forest.edges import AppliedBundle, Cell, Edge, Span, add_cell, index_in
from lmsearch.forest.forest import Forest, contents_of
from lmsearch.lm.model import LanguageModel, source_of, store_of
from lmsearch.search.adapters import Strategy, as_search
from lmsearch.search.cell_seam import Hypothesis
from lmsearch.search.default import Default
from lmsearch.search.features import Feature
from lmsearch.search.protocol import run, start
from lmsearch.search.python_search import AnyCellStrategy, as_bottom_up
from lmsearch.search.result import Result, result_at
from lmsearch.search.session import Session
from lmsearch.search.strategies import Incremental
from lmsearch.search.task import Task
from lmsearch.search.weight_lookup import WeightLookup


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

    By default it picks the search that suits the forest. `features` are stateful features of
    yours. `minimize` and `recombine` switch off state minimization and recombination, which changes
    what a beam holds but no derivation's score.
    """
    contents_of(forest), source_of(lm)  # They refuse what is no forest or no model.
    checked, stateful = WeightLookup(weights), listed(features, "features")
    chosen = Default() if search is None else as_search(search)
    return run(chosen, Task(forest, lm, checked, stateful, minimize, recombine))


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
        self._session = Session(
            self._graph, lm, store_of(lm), WeightLookup(weights), features, scoring, **switches
        )
        self._search = start(
            as_bottom_up(Incremental() if search is None else search), self._session
        )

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
        with self._session.turn():
            numbers = self._session.space.hypotheses(index_in(self._graph, cell))
        return [next(self._session.derivations(number, False)) for number in numbers]

    def finish(self, root: Cell) -> Result:
        """Takes a cell's hypotheses as whole sentences. The chart can still be filled further."""
        return result_at(self._session, index_in(self._graph, root))
