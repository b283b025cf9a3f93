"""Estimates every edge of a forest without its context, to tell a search where to look."""

import os
import threading
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.forest import Deficits, Outline, RuleTable
from lmsearch._fast.search import RuleScores, make_estimates
from lmsearch.forest.contents import SharedRules
from lmsearch.lm.model import source_of, store_of
from lmsearch.search.task import Task


@dataclass(frozen=True)
class SharedEstimates:
    """Of a grammar's rules, for all the sentences that share a model and weights."""

    scores: RuleScores
    weights: dict[str, float]
    # A forked child starts afresh: another thread may have held the lock, half way through a rule.
    process: int = field(default_factory=os.getpid)
    lock: AbstractContextManager[object] = field(default_factory=threading.RLock)

    def rank_all(self, starts: NDArray[np.uint32]) -> RuleScores:
        with self.lock:
            self.scores.rank_all(starts)
        return self.scores


class FirstPass:
    """`outline` has at most `most_labels` labels for a span, if the forest is yet to be parsed."""

    def __init__(self, task: Task, most_labels: int) -> None:
        self._task, contents = task, task.contents
        self._shared = None
        if contents.unbuilt is None:
            self.outline = Outline(contents.graph, contents.root)
        else:
            self._shared = _shared_estimates(contents.unbuilt.rules, task)
            self.outline = contents.unbuilt.narrow_outline(most_labels, self._shared.rank_all)
        self.is_whole = contents.unbuilt is None or contents.unbuilt.is_parsed

    def deficits(self) -> Deficits | None:
        """None if the root has no derivation."""
        shared, own = self._shared, _estimates(self.outline.graph.table, self._task)
        deficits = Deficits(self.outline, shared.scores if shared else None, own)
        with shared.lock if shared else nullcontext():
            deficits.score_bundles()
        return deficits if deficits.propagate() else None


def _estimates(table: RuleTable, task: Task) -> RuleScores:
    return make_estimates(table, store_of(task.lm), task.weights, task.contents.conventions)


def _shared_estimates(rules: SharedRules, task: Task) -> SharedEstimates:
    kept: SharedEstimates | None = rules.memo.get(task.lm)
    if kept is None or kept.process != os.getpid() or kept.weights != task.weights:
        kept = SharedEstimates(_estimates(rules.table, task), task.weights)
        if source_of(task.lm).is_fixed:
            rules.memo[task.lm] = kept
    return kept
