"""The scores that a forest's rules have with no model."""

import sys
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.forest import RuleTable, list_rules, weigh_rules
from lmsearch.forest.contents import Contents
from lmsearch.forest.conventions import Conventions
from lmsearch.forest.weights import Weights

MARKERS = 2  # Of every sentence.


class RuleWeights:
    """Of a table's features and the word penalty. It reads no other weight."""

    def __init__(
        self, table: RuleTable, conventions: Conventions, weights: Mapping[str, float]
    ) -> None:
        self._table, self._conventions, self.names = table, conventions, table.features(sys.maxsize)
        used = (*self.names, conventions.word_penalty)
        self.weights = Weights({name: weights[name] for name in used if name in weights})

    @property
    def of_markers(self) -> float:
        """What every sentence gains, beyond its rules."""
        return self.weights.dot(self._conventions.length_features(0, MARKERS))

    def weighted(self) -> NDArray[np.float64]:
        """By rule, without its own score."""
        by_number = np.array([self.weights.get(name, 0.0) for name in self.names], np.float64)
        per_word = self.weights.dot(self._conventions.length_features(1, 0))
        return weigh_rules(self._table, by_number, per_word)

    def totals(self) -> NDArray[np.float64]:
        return list_rules(self._table)[0] + self.weighted()


def weights_in(contents: Contents) -> dict[str, float] | None:
    """Those that a rescored forest remembers, as far as it uses them."""
    if contents.weights is None:
        return None
    return dict(RuleWeights(contents.graph.table, contents.conventions, contents.weights).weights)
