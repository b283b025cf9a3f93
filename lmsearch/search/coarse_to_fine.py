"""Coarse-to-fine search: a cheap pass prunes the forest, and shares the pops among its cells."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.forest import SPAN_BITS, Graph, write_within
from lmsearch.search.first_pass import FirstPass
from lmsearch.search.protocol import BeamSearch, run, start
from lmsearch.search.result import Result, is_empty, result_at
from lmsearch.search.seams.adapters import as_search
from lmsearch.search.seams.python_search import AnyCellStrategy, as_bottom_up
from lmsearch.search.session import Session, refuse_neural
from lmsearch.search.strategies import Incremental
from lmsearch.search.task import Task

DEFAULT_SPAN_BEAM = 1500
SMALL_FOREST = 500  # Edges. Pruning so few would save nothing, and would shorten k-best lists.
MOST_POPS = 1 << 40

# Chosen on the captions dev set. All are in log10 of the model's score, since only the model's
# part of an estimate can be wrong.
WIDTH = 0.08  # Times ln(beam) squared: how far behind the best derivation a hypothesis may lie.
EDGE_ALLOWANCE = 1.5  # Edges may lie this much further behind, as their estimates are rougher.
HOPE = 1.0  # What a boundary word might gain from its context. Target syntax needs this much.
TEMPERATURE = 2.0  # A cell this far behind gets 1/e of the pops.


class Plan(NamedTuple):
    graph: Graph  # Its last cell is the root.
    beams: NDArray[np.int64]  # By cell.
    widths: NDArray[np.float64]  # By cell: how far behind its best a hypothesis is still wanted.
    hope: float


@dataclass(frozen=True)
class CoarseToFine(BeamSearch):
    """Bottom-up search of a pruned forest.

    A first pass estimates each edge from its own words and its children's ends. Edges far behind
    the best derivation are dropped, and the further behind a cell lies, the fewer pops it gets.

    Parameters
    ----------
    beam : int or None
        The most pops for a span, over its labels. A wider beam also keeps more edges. None is
        exact.
    search : callable
        It makes the cell strategy from a beam.
    """

    beam: int | None = DEFAULT_SPAN_BEAM
    search: Callable[[int | None], AnyCellStrategy] = Incremental

    def __post_init__(self) -> None:
        super().__post_init__()
        if not callable(self.search):
            raise TypeError("search takes a beam, like ls.Incremental; do not call it")

    def _run(self, task: Task) -> Result:
        started = time.perf_counter()
        refuse_neural(task.scoring)
        if self.beam is not None and (plan := plan_search(task, self.beam)):
            session = task.session(plan.graph)
            session.seconds = time.perf_counter() - started
            self._follow(plan, session)
            result = result_at(session, len(plan.graph) - 1)
            if not is_empty(result):  # Stateful features can reject all that the plan keeps.
                return result
        return run(as_search(self.search(self.beam)), task)

    def _follow(self, plan: Plan, session: Session) -> None:
        """`search` may scale the beam that it is given, so each strategy is asked for its own."""
        with session.turn():
            planned, searches, own_beams = plan.beams.tolist(), {}, {}
            for beam in set(planned):
                searches[beam] = start(as_bottom_up(self.search(beam)), session)
                own_beams[beam] = min(searches[beam].beam, MOST_POPS)
            beams, end = np.array([own_beams[beam] for beam in planned], np.int64), 0
            for search, cells in groupby(searches[beam] for beam in planned):
                begin, end = end, end + len(list(cells))
                search.fill_planned(begin, end, beams, plan.widths, plan.hope)


def plan_search(task: Task, beam: int) -> Plan | None:
    """None if the whole forest should be searched."""
    unit, beam = task.scoring.unit, min(beam, MOST_POPS)
    if not unit:
        return None
    first_pass = FirstPass(task, beam)
    if first_pass.is_whole and first_pass.outline.graph.edge_count <= SMALL_FOREST:
        return None
    width = unit * WIDTH * np.log(beam) ** 2
    with first_pass.reading():
        estimates = first_pass.inside(task.session(Graph()).space)
        if estimates is None:
            return None
        estimates.find_deficits()
        graph, deficits, spans = write_within(estimates.deficits, width + unit * EDGE_ALLOWANCE)
    shares = np.exp(-deficits / (unit * TEMPERATURE))
    beams = np.maximum(1, (beam * shares / _crowding(shares, spans)).astype(np.int64))
    return Plan(graph, beams, np.maximum(0, width - deficits), unit * HOPE)


def _crowding(shares: NDArray[np.float64], spans: NDArray[np.int64]) -> NDArray[np.float64]:
    """The total share of each cell and its rivals, and at least 1.

    Rivals are equally long and overlap by half or more, as the spans 3:7, 4:8 and 5:9 do. No
    derivation uses two of them, so they split one beam. A cell that starts the sentence splits it
    only with its span's other labels, since all that follows is glued onto it.
    """
    distinct, span_of = np.unique(spans, return_inverse=True)
    lengths, starts = np.divmod(distinct, 1 << SPAN_BITS)
    overlap = np.where((starts > 0) & (lengths > 0), lengths // 2, 0)
    totals = np.append(0, np.bincount(span_of, shares).cumsum())
    first = np.searchsorted(distinct, distinct - overlap)
    stop = np.searchsorted(distinct, distinct + overlap, "right")
    rivalry: NDArray[np.float64] = np.maximum(1, totals[stop] - totals[first])
    return rivalry[span_of]
