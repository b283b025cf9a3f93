"""The translations that tuning lists for a dev sentence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from lmsearch.forest.derivation import Derivation, Show
from lmsearch.forest.forest import Forest, contents_of
from lmsearch.forest.weights import Weights
from lmsearch.lm.mapped import description_of
from lmsearch.search.auto import Auto
from lmsearch.search.coarse_to_fine import CoarseToFine
from lmsearch.search.decoding import run_task, task_for
from lmsearch.search.result import Result
from lmsearch.search.scoring.features import Feature, names_of
from lmsearch.search.scoring.models import Models, named_models
from lmsearch.search.seams.adapters import Strategy

Listed = tuple[str, Mapping[str, float]]  # A string and its features.

# The default search keeps so many derivations of each string that it is slow to list strings.
LISTING_SEARCH = CoarseToFine(300)

# The edges' own scores are listed as a feature of this name, whose weight stays 1.
EDGE_SCORES = "\0edge scores"
ROUNDING = 1e-5  # Of a score in single precision, as a share of its terms' sizes.


class DevSentence(NamedTuple):
    forest: Forest
    lm: Models
    features: Sequence[Feature]

    @property
    def description(self) -> Any:
        contents = contents_of(self.forest)
        models = named_models(self.lm, contents.conventions)
        features = [[type(feature).__name__, *names_of(feature)] for feature in self.features]
        return [contents.digest, {name: description_of(models[name]) for name in models}, features]


@dataclass(frozen=True)
class Lister:
    search: Strategy
    size: int
    show: Show | None

    @property
    def description(self) -> Any:
        return [type(self.search).__name__, repr(getattr(self.search, "beam", None))]

    def __call__(self, weights: Weights, sentence: DevSentence) -> list[Listed]:
        """The first is what `decode` gives. That would warn of sparse weights in each forest."""
        task = task_for(sentence.forest, sentence.lm, weights, sentence.features)
        result = run_task(self.search, task)
        is_own_list = sentence.features or task.scoring.neural or result.exact
        if is_own_list or not isinstance(self.search, Auto):
            return self._listed(result, weights, self.size)
        more = self._listed(run_task(LISTING_SEARCH, task), weights, self.size - 1)
        return self._listed(result, weights, 1) + more

    def _listed(self, result: Result, weights: Weights, size: int) -> list[Listed]:
        listed: list[Listed] = []
        for derivation in islice(result.derivations(unique=True), size):
            shown = self.show(derivation) if self.show else derivation
            listed.append((shown.text, {**shown.features, **_edge_scores(derivation, weights)}))
        return listed


def _edge_scores(derivation: Derivation, weights: Weights) -> dict[str, float]:
    terms = [weights.get(name, 0.0) * value for name, value in derivation.features.items()]
    rest = derivation.score - sum(terms)
    return {EDGE_SCORES: rest} if abs(rest) > ROUNDING * sum(map(abs, terms)) else {}


def without_edge_scores(values: Mapping[str, float]) -> dict[str, float]:
    return {name: value for name, value in values.items() if name != EDGE_SCORES}
