"""Left-to-right search: Earley's algorithm over the forest's target sides, with a beam."""

import math
import sys
import time
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from lmsearch._fast.forest import Graph
from lmsearch._fast.search import LeftToRightSearch, make_word_estimates
from lmsearch.forest.forest import contents_of
from lmsearch.search.first_pass import FirstPass
from lmsearch.search.neural_prefixes import NeuralPrefixes
from lmsearch.search.protocol import Search, run
from lmsearch.search.result import Result, following
from lmsearch.search.strategies import Exhaustive, check_beam
from lmsearch.search.task import Task

DEFAULT_STEP_BEAM = 1500

# Chosen on the captions dev set. Widths and the bonus are in log10 of the model's score.
LEAST_WIDTH = 0.6  # How far behind its step's best an item may lie.
WIDTH_GROWTH = 0.07  # Times ln(beam) squared, is added to that.
ROUGHNESS = 1.15  # Widens it for the poorer estimates of other rest costs than lower-order ones.
BONUS = 0.55  # What the first word of a run usually gains from its context.
FLOOR_SHARE = 1 / 20  # Of the beam: steps that keep fewer items are widened.
NEURAL_SHARE = 1 / 40  # Of the beam: the most words that neural models score in a step.
NEURAL_WIDTH = 0.5  # Of the width, in the pass where only neural models' estimates can err.

_estimates = partial(make_word_estimates, bonus=BONUS)


class Limits(NamedTuple):
    beam: int | None
    floor: int
    width: float


class Outcome(NamedTuple):
    """A result, and two signs that the estimates misled the search."""

    result: Result
    overshoot: float = 0.0  # How far they ever promised more than the best derivation scores.
    crowding: float = 0.0  # The share of the steps that filled the beam.


def limits_of(task: Task, beam: int | None) -> Limits:
    if beam is None:
        return Limits(None, 0, math.inf)
    width = LEAST_WIDTH + WIDTH_GROWTH * math.log(beam) ** 2
    width *= 1 if task.scoring.has_good_rests else ROUGHNESS
    return Limits(beam, math.ceil(min(beam, sys.maxsize) * FLOOR_SHARE), task.scoring.unit * width)


@dataclass(frozen=True)
class LeftToRight(Search):
    """Builds the output a word at a time, so that the model always has its whole context.

    `beam` is the most items that one output position keeps. A wider beam also keeps items that lie
    further behind the best. Neural models score a fortieth as many words. It needs the whole
    forest.
    """

    beam: int | None = DEFAULT_STEP_BEAM

    def __post_init__(self) -> None:
        check_beam(self.beam)

    def _run(self, task: Task) -> Result:
        if task.scoring.neural:
            return search_with_neural(task, self, self.beam)
        return search_left_to_right(task, limits_of(task, self.beam)).result


def search_left_to_right(
    task: Task, limits: Limits, neural: NeuralPrefixes | None = None
) -> Outcome:
    started, session = time.perf_counter(), task.session(Graph(), is_bottom_up=False)
    first_pass = FirstPass(task, min(limits.beam or sys.maxsize, sys.maxsize), _estimates)
    goal, signs = None, []
    with first_pass.reading():
        if inside := first_pass.inside(session.space.features):
            search = LeftToRightSearch(session.space, inside, *limits)
            if neural:
                most = limits.beam and math.ceil(min(limits.beam, sys.maxsize) * NEURAL_SHARE)
                search.use_neural(neural, most)
            session.lazy_beams = writer = search.run()
            goal, signs = writer.sentences, [search.overshoot, search.capped_steps / search.steps]
    if neural:
        session.neural = neural
        neural.forget_states()
    session.space.has_pruned |= first_pass.outline.is_pruned
    session.seconds = time.perf_counter() - started
    return Outcome(Result(session, goal), *signs)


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
    limits = limits._replace(width=NEURAL_WIDTH * limits.width)
    return following(first, search_left_to_right(second, limits, prefixes).result)
