"""The default search, which picks the searches that suit the forest in hand.

Left-to-right search is the fastest, but it trusts its estimates to compare prefixes that have
covered different parts of the source. Where that is unsafe, coarse-to-fine search runs in its
place, or after it. `docs/search.md` has the table.
"""

import math
from dataclasses import dataclass
from functools import partial

from lmsearch._fast.forest import Outline, survey
from lmsearch._fast.search import WIDE_ARITY
from lmsearch.search.coarse_to_fine import CoarseToFine
from lmsearch.search.left_to_right import (
    DEFAULT_STEP_BEAM,
    LeftToRight,
    Limits,
    limits_of,
    search_left_to_right,
    search_with_neural,
)
from lmsearch.search.protocol import Search, run
from lmsearch.search.result import Result, best_of, session_of, widening
from lmsearch.search.strategies import Exhaustive, Incremental, check_beam
from lmsearch.search.task import Task

CHEAP_POPS_PER_EDGE = 4  # An exhaustive search may take this many, and the beam besides.
LATTICE_BEAM_SHARE = 1 / 50  # For each node, in the search that uses no estimates.
CELL_BEAM_SHARE = 1 / 5  # For each cell, when a k-best list needs more than was searched.
WIDENING = 4  # Of the beam, each time that a k-best list is too short.

# Chosen on the dev sets of the captions and of the benchmark of shapes.
REACH = 0.5  # Of the width. Further behind the best, a k-best list starts to miss derivations.
STEP_BEAM_THIRDS = 4  # Of the beam, on ordinary sentences. Chosen on all of Multi30k's `val`.
MOST_WORDS = 40  # For left-to-right search. Estimates err more along a long path.
LEAST_EDGES_PER_WORD = 400  # With fewer, a forest is thin, and a wider beam costs little.
THIN_STEP_BEAM_THIRDS = 6  # Tried on tree-to-string forests, and on Bengali's too.
MOST_ORDERINGS = 0.25  # Of the edges. With more, word order is nearly free, and any search errs.
MOST_DOUBT = 6.0  # In log10 of the model's score: the overshoot, and then the crowding.
CROWDING_DOUBT = 10.0  # If every step fills the beam.
MOST_SURPRISE = 1.0  # In the same unit: what stateful features may add to an edge's estimate.


@dataclass(frozen=True)
class Default(Search):
    beam: int | None = DEFAULT_STEP_BEAM

    def __post_init__(self) -> None:
        check_beam(self.beam)

    def _run(self, task: Task) -> Result:
        if task.scoring.neural:
            result = search_with_neural(task, self, self.beam)
            if self.beam is None or task.scoring.features:
                return result
            return widening(result, partial(_search_wider, task.frozen(), self.beam))
        if self.beam is None:
            return run(Incremental(None), task)
        outline = task.contents.ready_outline()
        if outline is None:  # So many labels that the parse costs more than any search.
            result = run(CoarseToFine(self.beam), task)
        else:
            result = _search(task, outline, self.beam)
        if task.scoring.features:
            return _allowing_for_features(result, task, self.beam)
        if outline is None:
            return widening(result, partial(_search_wider, task.frozen(), self.beam))
        reach = REACH * limits_of(task, self.beam).width
        return widening(result, partial(_search_evenly, task.frozen(), self.beam), reach)


def _allowing_for_features(first: Result, task: Task, beam: int) -> Result:
    """Features can reject nearly everything, so a short list is not widened without end."""
    features = session_of(first).space.features
    evenly = partial(run, Incremental(math.ceil(beam * CELL_BEAM_SHARE)), task.frozen())
    if first.exact or (features and features.surprise <= MOST_SURPRISE * task.scoring.unit):
        return widening(first, evenly, REACH * limits_of(task, beam).width)
    return best_of(first, evenly())


def _search(task: Task, outline: Outline, beam: int) -> Result:
    shape = survey(outline)
    edges, words = shape["edges"], shape["words"]
    has_no_states = not task.scoring.models and not task.scoring.features
    if has_no_states or shape["exhaustive_pops"] <= beam + CHEAP_POPS_PER_EDGE * edges:
        return run(Exhaustive(), task)
    unbuilt = task.contents.unbuilt
    if shape["most_arity"] <= 1 or (unbuilt is not None and unbuilt.is_of_lattice):
        first = run(Incremental(math.ceil(beam * LATTICE_BEAM_SHARE)), task)
    elif shape["most_arity"] >= WIDE_ARITY:
        first = search_left_to_right(task, Limits(beam, beam, math.inf)).result
    elif shape["orderings"] > MOST_ORDERINGS * edges:
        first = run(LeftToRight(beam), task)
    elif words > MOST_WORDS:
        return run(CoarseToFine(beam), task)
    else:
        is_thin = edges < LEAST_EDGES_PER_WORD * words
        step_beam = beam * (THIN_STEP_BEAM_THIRDS if is_thin else STEP_BEAM_THIRDS) // 3
        first, overshoot, crowding = search_left_to_right(task, limits_of(task, step_beam))
        unit = task.scoring.unit
        if not unit or overshoot / unit + CROWDING_DOUBT * crowding <= MOST_DOUBT:
            return first
    return first if first.exact else best_of(first, run(CoarseToFine(beam), task))


def _search_evenly(task: Task, beam: int) -> Result:
    """Every cell gets the same beam, which gives the most varied lists for the time."""
    result = run(Incremental(math.ceil(beam * CELL_BEAM_SHARE)), task)
    return widening(result, partial(_search_wider, task, beam))


def _search_wider(task: Task, beam: int) -> Result:
    """It ends, since a wide enough search is exact."""
    result = run(LeftToRight(WIDENING * beam), task)
    return widening(result, partial(_search_wider, task, WIDENING * beam))
