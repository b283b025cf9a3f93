"""Estimates every edge of a forest without its context, to tell a search where to look."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from weakref import ref

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.forest import Deficits, Outline, RuleTable
from lmsearch._fast.lm import Store
from lmsearch._fast.search import FeatureSet, RuleScores
from lmsearch.forest.contents import SharedRules
from lmsearch.search.features import has_estimates
from lmsearch.search.scoring import Model, Scoring
from lmsearch.search.task import Task
from lmsearch.search.weight_lookup import WeightLookup

Estimator = Callable[[RuleTable, Store, Scoring, FeatureSet | None], RuleScores]


class _NoModel:
    """What the estimates of a search without models are kept under."""


@dataclass(frozen=True)
class SharedEstimates:
    """Of a grammar's rules, for all the sentences that share their models and weights."""

    scores: RuleScores
    models: list[ref[Model]]
    weights: WeightLookup
    # A forked child starts afresh: another thread may have held the lock, half way through a rule.
    process: int = field(default_factory=os.getpid)
    lock: AbstractContextManager[object] = field(default_factory=threading.RLock)

    def rank_all(self, starts: NDArray[np.uint32]) -> RuleScores:
        with self.lock:
            self.scores.rank_all(starts)
        return self.scores


class FirstPass:
    """`outline` has at most `most_labels` labels for a span, if the forest is yet to be parsed."""

    def __init__(self, task: Task, most_labels: int, estimator: Estimator) -> None:
        self._task, self._estimator, contents = task, estimator, task.contents
        # A feature's estimates are its own search's, and so cannot be kept with the grammar.
        unbuilt = None if has_estimates(task.scoring.features) else contents.unbuilt
        self._shared = (
            [self._shared_estimates(rules) for rules in unbuilt.shared] if unbuilt else []
        )
        if unbuilt is None:
            self.outline = Outline(contents.graph, contents.root)
        else:
            rankers = [shared.rank_all for shared in self._shared]
            self.outline = unbuilt.narrow_outline(most_labels, rankers)
        self.is_whole = unbuilt is None or unbuilt.is_parsed

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Keeps other threads from growing the graph, whose arrays would move."""
        self.outline.graph.readers += 1
        try:
            yield
        finally:
            self.outline.graph.readers -= 1

    def inside(self, features: FeatureSet | None) -> Deficits | None:
        """The pass as far as the inside scores. None if the root has no derivation."""
        own = self._estimates(self.outline.graph.table, features)
        deficits = Deficits(self.outline, (own, *(shared.scores for shared in self._shared)))
        with ExitStack() as locks:
            for shared in self._shared:
                locks.enter_context(shared.lock)
            deficits.rank_rules()
        return deficits if deficits.find_inside() else None

    def _estimates(self, table: RuleTable, features: FeatureSet | None) -> RuleScores:
        scoring = self._task.scoring
        return self._estimator(table, scoring.open_store(), scoring, features)

    def _shared_estimates(self, rules: SharedRules) -> SharedEstimates:
        scoring = self._task.scoring
        models = list(scoring.ngrams.values())
        key = self._estimator, tuple(scoring.ngrams)
        kept: dict[object, SharedEstimates] = {}
        if scoring.is_fixed:
            kept = rules.memo.setdefault(models[0] if models else _NoModel, kept)
        shared, references = kept.get(key), list(map(ref, models))
        if (
            not shared
            or (shared.process, shared.models) != (os.getpid(), references)
            or not shared.weights.agrees_with(scoring.weights)
        ):
            scores = self._estimates(rules.table, None)
            shared = kept[key] = SharedEstimates(scores, references, scoring.weights)
        return shared
