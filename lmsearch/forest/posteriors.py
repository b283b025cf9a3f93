"""A forest as a distribution over its derivations."""

import math
import random
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.forest import InsideOutside, draw_derivation, prune_graph
from lmsearch._util.caching import cached_property
from lmsearch._util.checks import at_least, finite
from lmsearch.errors import InputError
from lmsearch.forest.derivation import Derivation
from lmsearch.forest.forest import Forest, contents_of, forest_of
from lmsearch.forest.pieces import spliced
from lmsearch.forest.rule_scores import MARKERS, RuleWeights


class Posteriors:
    """A derivation's probability is in proportion to exp(`scale` times its score).

    The score is that of `ls.decode` with no model, so take a model's from `result.to_forest()`.

    Parameters
    ----------
    forest : Forest
        The derivations.
    weights : mapping of str to float
        By feature. A missing weight is 0.
    scale : float
        At least 0. A larger one favours the best derivations more.
    """

    def __init__(self, forest: Forest, weights: Mapping[str, float], scale: float = 1.0) -> None:
        contents = contents_of(forest)
        self._conventions, self._scale = contents.conventions, finite(scale, "the scale")
        self._contents = contents
        if self._scale < 0:
            raise InputError(f"the scale must be at least 0, not {scale}")
        self._rules = RuleWeights(contents.graph.table, self._conventions, weights)
        self._sums = InsideOutside(contents.graph, contents.root, self._rules.totals(), self._scale)

    def __repr__(self) -> str:
        return f"<Posteriors with a log total of {self.log_total:.4f}>"

    @property
    def log_total(self) -> float:
        """The natural log of the sum over all derivations; -inf if there are none."""
        return self._sums.log_total + self._scale * self._rules.of_markers

    @cached_property
    def cells(self) -> NDArray[np.float64]:
        """How often a derivation is expected to use each of `forest.cells`."""
        return self._sums.cells()

    @cached_property
    def edges(self) -> NDArray[np.float64]:
        """The same for each edge of each cell, in the order of `forest.cells` and `cell.edges`."""
        return self._sums.edges()

    @cached_property
    def features(self) -> dict[str, float]:
        """Each feature's expected value."""
        self._check_derivations()
        totals, words = self._sums.expectations()
        return self._with_length(dict(zip(self._rules.names, totals, strict=False)), words)

    def sample(self, count: int, seed: int = 0) -> list[Derivation]:
        """Draws derivations independently.

        Parameters
        ----------
        count : int
            How many.
        seed : int
            The same seed gives the same outcome.

        Returns
        -------
        list of Derivation
            Each with its own score, unscaled.
        """
        self._check_derivations()
        uniform = random.Random(at_least(0, seed, "the seed")).random
        derivation_of, describe = cache(self._derivation), cache(self._sums.graph.rule)
        return [
            derivation_of(tuple(draw_derivation(self._sums, uniform)), describe)
            for _ in range(at_least(0, count, "the count"))
        ]

    def prune(self, least: float) -> Forest:
        """Drops unlikely edges.

        Parameters
        ----------
        least : float
            The lowest posterior that is kept.

        Returns
        -------
        Forest
            It also has the best derivation, and the few edges that the others need to be part of a
            sentence.
        """
        contents = self._contents.like(prune_graph(self._sums, finite(least, "least")))
        contents.has_all_features = False
        return forest_of(contents)

    def _check_derivations(self) -> None:
        if self._sums.log_total == -math.inf:
            raise InputError("this forest has no derivation")

    def _with_length(self, features: dict[str, float], words: float) -> dict[str, float]:
        for name, value in self._conventions.length_features(words, MARKERS).items():
            features[name] = features.get(name, 0.0) + value
        return features

    def _derivation(self, edges: tuple[tuple[int, int], ...], describe: Any) -> Derivation:
        steps, rules, score = [], [], 0.0
        totals: dict[str, float] = {}
        for cell, rule in edges:
            target, own, features, payload, source, alignment = describe(rule)
            steps.append((target, payload, *self._sums.graph.annotation(cell)))
            rules.append((source, alignment, features))
            score += own
            for name, value in features.items():
                totals[name] = totals.get(name, 0.0) + value
        words = _words_of([step[0] for step in steps])
        score += self._rules.weights.dot(self._with_length(totals, len(words)))
        table = self._sums.graph.table
        indices = tuple(found[0] for _, rule in edges if (found := table.index_of(rule)))
        records = spliced(steps, rules)
        return Derivation(words, score, totals, *records, indices if table.index_count else None)


def _words_of(preorder: list[tuple[Any, ...]]) -> tuple[str, ...]:
    words: list[str] = []
    waiting: list[Any] = [0]
    targets = iter(preorder)
    while waiting:
        item = waiting.pop()
        if isinstance(item, int):
            waiting += reversed(next(targets))
        elif isinstance(item, str):
            words.append(item)
    return tuple(words)
