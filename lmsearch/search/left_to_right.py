"""Left-to-right search: Earley's algorithm over the forest's target sides, with a beam."""

import math
import sys
import time
from dataclasses import dataclass
from typing import NamedTuple

from lmsearch._fast.forest import Graph
from lmsearch._fast.search import LeftToRightSearch
from lmsearch.search.first_pass import FirstPass
from lmsearch.search.protocol import BeamSearch
from lmsearch.search.result import Result
from lmsearch.search.task import Task

DEFAULT_STEP_BEAM = 1500

WIDTH = 2 / 3  # Times ln(beam), in log10 of the model's score: how far behind an item may lie.
FLOOR_SHARE = 1 / 8  # Of the beam: steps that leave fewer items are widened.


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
        limits = limits_of(task, self.beam)
        if limits.beam and task.shape and not task.shape["is_nested"]:
            limits = limits._replace(floor=limits.beam)  # As in a lattice, a full step is cheap.
        return search_left_to_right(task, limits)


def search_left_to_right(task: Task, limits: StepLimits) -> Result:
    started, session = time.perf_counter(), task.session(Graph())
    first_pass, goal = FirstPass(task, limits.beam or sys.maxsize), None
    with first_pass.reading():
        if estimates := first_pass.inside(session.space):
            session.lazy_beams = writer = LeftToRightSearch(estimates, *limits).run()
            goal = writer.sentences
    task.scoring.check_files()
    session.space.has_pruned |= first_pass.outline.is_pruned
    session.seconds = time.perf_counter() - started
    return Result(session, goal)
