"""The translations that tuning lists for a dev sentence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from lmsearch.forest.derivation import Show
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
            return self._listed(result, self.size)
        return self._listed(result, 1) + self._listed(run_task(LISTING_SEARCH, task), self.size - 1)

    def _listed(self, result: Result, size: int) -> list[Listed]:
        derivations = islice(result.derivations(unique=True), size)
        shown = map(self.show, derivations) if self.show else derivations
        return [(derivation.text, derivation.features) for derivation in shown]
