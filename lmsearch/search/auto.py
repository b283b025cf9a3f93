"""The default search, which runs the one that suits the forest and the model in hand."""

import math
from dataclasses import dataclass

from lmsearch._fast.forest import Outline
from lmsearch.search.coarse_to_fine import CoarseToFine
from lmsearch.search.left_to_right import DEFAULT_STEP_BEAM, LeftToRight
from lmsearch.search.protocol import BeamSearch, Search, run
from lmsearch.search.result import Result
from lmsearch.search.scoring.features import has_estimates
from lmsearch.search.strategies import DEFAULT_BEAM, Incremental
from lmsearch.search.task import Task


@dataclass(frozen=True)
class Auto(BeamSearch):
    """The default search. It picks one of three, and `Result.search` tells which.

    `Incremental` uses no estimates, so it runs where they are needless or blind: if an exact search
    is cheap, if stateful features can surprise, or for a list. `CoarseToFine` runs on target syntax
    and free word order, and `LeftToRight` on all else.

    Parameters
    ----------
    beam : int or None
        Trades time for accuracy. Incremental search gets a fifth of it for each cell, and as much
        again for each tenfold of `decode`'s `kbest`. None is exact.
    """

    beam: int | None = DEFAULT_STEP_BEAM

    def _run(self, task: Task) -> Result:
        return run(Incremental(None) if self.beam is None else _choose(task, self.beam), task)

    def _widens(self) -> bool:
        return False  # The search that it picks does.


def _choose(task: Task, beam: int) -> Search:
    cell_beam = -(-beam * DEFAULT_BEAM // DEFAULT_STEP_BEAM)
    even = Incremental(cell_beam * (1 + math.ceil(math.log10(task.kbest))))
    if task.shape is None:  # So many labels that a whole parse costs more than any search.
        return CoarseToFine(beam) if _are_features_foreseen(task) else even
    shape, scoring = task.shape, task.scoring
    has_states = scoring.models or scoring.features
    if not has_states or shape["exhaustive_pops"] <= beam + shape["edges"]:
        return Incremental(None)
    if task.kbest > 1 or not _are_features_foreseen(task):
        return even
    return CoarseToFine(beam) if 2 * shape["orderings"] > shape["edges"] else LeftToRight(beam)


def _are_features_foreseen(task: Task) -> bool:
    """Whether estimates allow for what the features add, as well as they do for a junction."""
    features, contents = task.scoring.start_features(), task.contents
    if features is None:
        return True
    if contents.unbuilt is None or has_estimates(task.scoring.features):
        return features.are_foreseen(Outline(contents.graph, contents.root), task.scoring.unit)
    return features.are_foreseen(contents.unbuilt.outline(), task.scoring.unit)
