"""The two ways to run a strategy: over a whole forest, or one cell at a time."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import repeat

from lmsearch._fast.forest import Graph
from lmsearch._fast.search import CellSearch
from lmsearch._util.checks import at_least, listed
from lmsearch.automata.target import Target, conditions_of
from lmsearch.errors import InputError
from lmsearch.forest.conventions import ConventionsName, conventions_of
from lmsearch.forest.derivation import Derivation
from lmsearch.forest.edges import AppliedBundle, Cell, Edge, Span, add_cell, index_in
from lmsearch.forest.forest import Forest, contents_of, forest_of
from lmsearch.search.auto import Auto
from lmsearch.search.constrained import run_within
from lmsearch.search.left_to_right import LeftToRight
from lmsearch.search.neural.passes import search_with_neural
from lmsearch.search.protocol import Search, as_given, run, start, with_beam
from lmsearch.search.result import Result, check_list_size, result_at, session_of
from lmsearch.search.scoring.features import Feature
from lmsearch.search.scoring.models import Models, Scoring
from lmsearch.search.scoring.per_sentence import (
    GivenFeatures,
    GivenModels,
    features_for,
    given_source,
    models_for,
)
from lmsearch.search.scoring.weight_checks import unmatched_weights, unweighted_models, warn_of
from lmsearch.search.scoring.weight_lookup import WeightLookup
from lmsearch.search.seams.adapters import Strategy, as_search
from lmsearch.search.seams.cell_seam import Hypothesis
from lmsearch.search.seams.python_search import AnyCellStrategy, as_bottom_up
from lmsearch.search.session import Session, refuse_neural
from lmsearch.search.strategies import Incremental
from lmsearch.search.task import Task


def decode(
    forest: Forest,
    lm: GivenModels,
    weights: Mapping[str, float],
    search: Strategy | None = None,
    *,
    kbest: int = 1,
    target: Target | None = None,
    features: GivenFeatures = (),
    minimize: bool = True,
    recombine: bool = True,
) -> Result:
    """Searches a forest for the derivations with the highest weighted score.

    Parameters
    ----------
    forest : Forest
        The sentences to choose from.
    lm : LanguageModel, MappedModel, mapping, callable or None
        A model, models by the names of their features, or none. A function of `forest.source` may
        stand for all the models, or for one in the mapping.
    weights : mapping of str to float
        By feature. A missing weight is 0.
    search : search, optional
        `Auto()` by default.
    kbest : int
        How many distinct strings the result must hold, if the forest has them. Give it for lists,
        posteriors and minimum Bayes risk, since a search for the best alone keeps few.
    target : Target, optional
        Conditions from `lmsearch.targets`, which every derivation of the result meets.
    features : iterable of stateful features, or callable
        Each is a `seams.Feature`. A function of `forest.source` may stand for all of them, or for
        one.
    minimize, recombine : bool
        False switches off state minimization or recombination, which changes what a beam holds but
        no derivation's score.

    Returns
    -------
    Result
        All that was searched.

    Raises
    ------
    Unsatisfiable
        If no derivation meets the target.
    """
    task = task_for(forest, lm, weights, features, minimize, recombine, kbest, target)
    result, complaints = run_checked(search, task)
    warn_of(complaints)
    return result


def task_for(
    forest: Forest,
    lm: GivenModels,
    weights: Mapping[str, float],
    features: GivenFeatures = (),
    minimize: bool = True,
    recombine: bool = True,
    kbest: int = 1,
    target: Target | None = None,
) -> Task:
    check_list_size(at_least(1, kbest, "kbest"))
    if (unmasked := contents_of(forest).without_masked()) is not contents_of(forest):
        forest = forest_of(unmasked)
    conventions, lookup = contents_of(forest).conventions, WeightLookup(weights)
    models = given_source(models_for(forest, lm), contents_of(forest).source)
    scoring = Scoring(models, lookup, features_for(forest, features), conventions)
    task = Task(
        forest, scoring, minimize, recombine, kbest, target if conditions_of(target) else None
    )
    return _scored_afresh(task, [*scoring.model_feature_names, *scoring.feature_names])


def run_task(search: Strategy | None, task: Task) -> Result:
    chosen = Auto() if search is None else as_search(search)
    result = _run(chosen, task)
    # A feature's other names show only as it scores.
    names = set(session_of(result).scored_names).difference(task.scoring.feature_names)
    afresh = _scored_afresh(task, names)
    return result if afresh is task else _run(chosen, afresh)


def _run(search: Search, task: Task) -> Result:
    if task.scoring.neural and isinstance(search, Auto | LeftToRight):
        return search_with_neural(task, search.beam, partial(_run, search))
    return run_within(search, task, task.target) if task.target else run(search, task)


def run_checked(search: Strategy | None, task: Task) -> tuple[Result, list[str]]:
    """With any complaints about the weights."""
    result, contents = run_task(search, task), task.contents
    scored = session_of(result).scored_names
    unmatched = unmatched_weights(task.scoring, contents.tables, scored, contents.has_all_features)
    return result, unweighted_models(task.scoring) + unmatched


def _scored_afresh(task: Task, names: Iterable[str]) -> Task:
    """What search computes takes the place of a rescored forest's values, and is not added."""
    if task.contents.conventions.counts_words:
        return task
    contents = task.contents.without_features(names)
    return task if contents is task.contents else replace(task, forest=forest_of(contents))


class Chart:
    """Search for a decoder that does its own parsing, and hands over one cell at a time.

    Parameters
    ----------
    lm : LanguageModel, MappedModel, mapping or None
        An n-gram model, such models by the names of their features, or none.
    weights : mapping of str to float
        By feature. A missing weight is 0.
    search : cell strategy, optional
        `Incremental()` by default.
    features : iterable of stateful features
        Each is a `seams.Feature`.
    minimize, recombine : bool
        As for `decode`.
    count_markers : bool, optional
        Whether the word penalty counts `<s>` and `</s>`. By default it does as that decoder.
    conventions : {"cdec", "joshua", "moses"}
        Whose names and scales the computed features have.
    """

    def __init__(
        self,
        lm: Models,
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
        self._graph.drops_masked = True
        names = conventions_of(conventions, count_markers)
        scoring = Scoring(lm, WeightLookup(weights), features, names)
        refuse_neural(scoring)
        self._session = Session(self._graph, scoring, minimize=minimize, recombine=recombine)
        self._search = as_bottom_up(Incremental() if search is None else search)
        self._started(None)  # It checks a strategy's beam.
        warn_of(unweighted_models(scoring))

    def fill(
        self,
        edges: Iterable[Edge | AppliedBundle],
        *,
        label: str | None = None,
        span: Span | None = None,
        beam: int | None = None,
    ) -> Cell:
        """Makes a cell, and searches it.

        Parameters
        ----------
        edges : iterable of Edge or applied Bundle
            The competing ways to build the cell.
        label : str, optional
            The cell's category, such as `NP`.
        span : tuple of int, optional
            The start and stop of the source words that it covers.
        beam : int, optional
            For this cell, in place of the search's own.

        Returns
        -------
        Cell
            For later edges to hold.
        """
        return self.fill_many([edges], labels=[label], spans=[span], beam=beam)[0]

    def fill_many(
        self,
        cells: Iterable[Iterable[Edge | AppliedBundle]],
        *,
        labels: Iterable[str | None] | None = None,
        spans: Iterable[Span | None] | None = None,
        beam: int | None = None,
    ) -> list[Cell]:
        """`fill` for each of some cells that are not each other's children, in one call.

        Parameters
        ----------
        cells : iterable of iterables
            Each cell's edges.
        labels, spans : iterable, optional
            One for each cell.
        beam : int, optional
            For these cells, in place of the search's own.

        Returns
        -------
        list of Cell
            In the same order.
        """
        given = [listed(edges, "edges") for edges in cells]  # A generator may itself fill cells.
        notes = [list(repeat(None, len(given)) if n is None else n) for n in (labels, spans)]
        if any(len(column) != len(given) for column in notes):
            raise InputError(f"expected a label and a span for each of {len(given)} cells")
        with self._session.turn():
            first, search = len(self._graph), self._started(beam)
            made = [add_cell(self._graph, *cell) for cell in zip(given, *notes, strict=True)]
            search.fill_cells(first, len(self._graph))
        return made

    def hypotheses(self, cell: Cell) -> tuple[Hypothesis, ...]:
        """A cell's beam.

        Parameters
        ----------
        cell : Cell
            One of this chart.

        Returns
        -------
        tuple of Hypothesis
            Best first, each with its score and state.
        """
        with self._session.turn():
            return self._session.beams.of(index_in(self._graph, cell))

    def derivations(self, cell: Cell) -> list[Derivation]:
        """The best derivation of each of a cell's hypotheses.

        Parameters
        ----------
        cell : Cell
            One of this chart.

        Returns
        -------
        list of Derivation
            Best first, with no marker added.
        """
        with self._session.turn():
            numbers = self._session.space.hypotheses(index_in(self._graph, cell))
        return [next(self._session.derivations(number, False)) for number in numbers]

    def finish(self, root: Cell) -> Result:
        """Takes a cell's hypotheses as whole sentences. The chart can still be filled further.

        Parameters
        ----------
        root : Cell
            One of this chart.

        Returns
        -------
        Result
            With any missing `<s>` and `</s>` scored.
        """
        session, tables = self._session, [self._graph.table]
        result = result_at(session, index_in(self._graph, root))
        result.search = as_given(self._search)
        warn_of(unmatched_weights(session.scoring, tables, session.scored_names, True))
        return result

    def _started(self, beam: int | None) -> CellSearch:
        return start(self._search if beam is None else with_beam(self._search, beam), self._session)


def parts_of(chart: Chart) -> tuple[Session, Callable[[], CellSearch]]:
    """What the C interface drives."""
    if not isinstance(chart, Chart):
        raise TypeError(f"expected an ls.Chart, not {chart!r}")
    return chart._session, partial(chart._started, None)
