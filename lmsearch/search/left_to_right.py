"""Left-to-right search: Earley's algorithm over the forest's target sides, with a beam."""

import math
import sys
import time
from dataclasses import dataclass, replace
from typing import NamedTuple

from lmsearch._fast.forest import Graph
from lmsearch._fast.search import LeftToRightSearch
from lmsearch.forest.forest import contents_of
from lmsearch.search.first_pass import FirstPass
from lmsearch.search.protocol import BeamSearch, Search, run
from lmsearch.search.result import Result, following, session_of
from lmsearch.search.scoring.neural_prefixes import NeuralPrefixes
from lmsearch.search.strategies import Exhaustive
from lmsearch.search.task import Task

DEFAULT_STEP_BEAM = 1500

WIDTH = 2 / 3  # Times ln(beam), in log10 of the model's score: how far behind an item may lie.
FLOOR_SHARE = 1 / 8  # Of the beam: steps that leave fewer items are widened.
NEURAL_SHARE = 1 / 40  # Of the beam: the most words that neural models score in a step.


class StepLimits(NamedTuple):
    beam: int | None
    floor: int
    width: float


def limits_of(task: Task, beam: int | None) -> StepLimits:
    if beam is None:
        return StepLimits(None, 0, math.inf)
    beam = min(beam, sys.maxsize)
    width = task.scoring.unit * WIDTH * math.log(beam)
    return StepLimits(beam, math.ceil(beam * FLOOR_SHARE), width)


@dataclass(frozen=True)
class LeftToRight(BeamSearch):
    """Builds the output a word at a time, so that the model always has its whole context.

    Parameters
    ----------
    beam : int or None
        The most items that one step keeps. A wider beam also keeps items that lie further behind
        the best. Neural models score a fortieth as many words. None is exact.
    """

    beam: int | None = DEFAULT_STEP_BEAM

    def _run(self, task: Task) -> Result:
        if task.scoring.neural:
            return search_with_neural(task, self, self.beam)
        limits = limits_of(task, self.beam)
        if limits.beam and task.shape and not task.shape["is_nested"]:
            limits = limits._replace(floor=limits.beam)  # As in a lattice, a full step is cheap.
        return search_left_to_right(task, limits)


def search_left_to_right(
    task: Task, limits: StepLimits, neural: NeuralPrefixes | None = None
) -> Result:
    started, session = time.perf_counter(), task.session(Graph(), is_bottom_up=False)
    first_pass, goal = FirstPass(task, limits.beam or sys.maxsize), None
    with first_pass.reading():
        # Neural models keep the states of only one step, so all prefixes must advance together.
        if estimates := first_pass.inside(session.space, has_sizes=neural is None):
            search = LeftToRightSearch(estimates, *limits)
            if neural:
                search.use_neural(neural, limits.beam and math.ceil(limits.beam * NEURAL_SHARE))
            session.lazy_beams = writer = search.run()
            goal = writer.sentences
    task.scoring.check_files()
    if neural:
        session.neural = neural
        neural.forget_states()
    session.space.has_pruned |= first_pass.outline.is_pruned
    session.seconds = time.perf_counter() - started
    return Result(session, goal)


def search_with_neural(task: Task, first_search: Search, beam: int | None) -> Result:
    """Searches without the neural models, and then with only them, in the rescored forest.

    There the other scores of every completion are known, so no query goes to a dead end.
    """
    whole = task.scoring
    others = whole.part(whole.ngrams, whole.features, whole.conventions)
    has_states = others.models or others.features
    first = run(first_search if has_states else Exhaustive(), replace(task, scoring=others))
    forest = first.to_forest()
    scoring = whole.part(whole.neural, (), contents_of(forest).conventions)
    prefixes = NeuralPrefixes(scoring, first.best.words if first.best else ())
    second, limits = replace(task, forest=forest, scoring=scoring), limits_of(task, beam)
    limits = StepLimits(limits.beam, math.ceil(limits.floor / 2), limits.width / 2)  # Less can err.
    result = following(first, search_left_to_right(second, limits, prefixes))
    result.exact, result.search = result.exact and first.exact, LeftToRight(beam)
    session_of(result).earlier_names = session_of(first).scored_names
    return result
