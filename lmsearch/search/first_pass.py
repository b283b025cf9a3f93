"""Estimates a forest's edges and cells, to tell a search where to look."""

import os
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from weakref import ref

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.forest import Deficits, Outline, RuleTable
from lmsearch._fast.lm import FragmentScorer
from lmsearch._fast.search import EdgeEstimates, FeatureSet, Space, WordEstimates
from lmsearch.forest.contents import SharedRules
from lmsearch.search.scoring.features import has_estimates
from lmsearch.search.scoring.models import Model, Scoring
from lmsearch.search.scoring.weight_lookup import WeightLookup
from lmsearch.search.task import Task


def word_estimates(
    table: RuleTable, scoring: Scoring, features: FeatureSet | None = None
) -> WordEstimates:
    return WordEstimates(table, FragmentScorer(scoring.open_store(), 0), scoring, features)


class _NoModel:
    """What the estimates of a search without models are kept under."""


@dataclass(frozen=True)
class SharedEstimates:
    """Of a grammar's rules, for all the sentences that share their models and weights."""

    scores: WordEstimates
    models: list[ref[Model]]
    weights: WeightLookup
    # A forked child starts afresh: another thread may have held the lock, half way through a rule.
    process: int = field(default_factory=os.getpid)
    lock: AbstractContextManager[object] = field(default_factory=threading.RLock)

    def rank_all(self, starts: NDArray[np.uint32]) -> WordEstimates:
        with self.lock:
            self.scores.rank_all(starts)
        return self.scores


class FirstPass:
    """`outline` has at most `most_labels` labels for a span, if the forest is yet to be parsed."""

    def __init__(self, task: Task, most_labels: int) -> None:
        self._task, contents = task, task.contents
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

    def ranked(self, features: FeatureSet | None) -> Deficits:
        """The pass as far as the rules' estimates."""
        own = word_estimates(self.outline.graph.table, self._task.scoring, features)
        deficits = Deficits(self.outline, (own, *(shared.scores for shared in self._shared)))
        with ExitStack() as locks:
            for shared in self._shared:
                locks.enter_context(shared.lock)
            deficits.rank_rules()
        return deficits

    def inside(self, space: Space) -> EdgeEstimates | None:
        """The pass as far as the inside scores. None if the root has no derivation."""
        estimates = EdgeEstimates(self.ranked(space.features), space)
        return estimates if estimates.find_inside() else None

    def _shared_estimates(self, rules: SharedRules) -> SharedEstimates:
        scoring = self._task.scoring
        models = list(scoring.ngrams.values())
        key = tuple(scoring.ngrams)
        kept: dict[object, SharedEstimates] = {}
        if scoring.is_fixed:
            kept = rules.memo.setdefault(models[0] if models else _NoModel, kept)
        shared, references = kept.get(key), list(map(ref, models))
        if (
            not shared
            or (shared.process, shared.models) != (os.getpid(), references)
            or not shared.weights.agrees_with(scoring.weights)
        ):
            scores = word_estimates(rules.table, scoring)
            shared = kept[key] = SharedEstimates(scores, references, scoring.weights)
        return shared
