"""A search's n-gram models, weighted and summed."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import lmsearch as ls
from lmsearch.forest.conventions import conventions_of
from lmsearch.seams import Driver
from lmsearch.search.scoring.models import named_models


class Prefix(NamedTuple):
    fragments: tuple[ls.Fragment, ...]  # One for each model.
    has_ended: bool

    @property
    def context(self) -> object:
        return self.has_ended, *(fragment.state.right for fragment in self.fragments)


class Models:
    def __init__(self, forest: ls.Forest, driver: Driver) -> None:
        self.conventions, self.weights = conventions_of(forest.conventions), driver.weights
        self.models = named_models(driver.lm, self.conventions)
        models = self.models.values()
        self.unmapped = [m.model if isinstance(m, ls.MappedModel) else m for m in models]
        scale = self.conventions.model_scale
        self.scales = [self.weights.get(name, 0) * scale for name in self.models]

    def score(self, words: Sequence[Any]) -> float:
        """Of a run of words whose context is unknown."""
        return self.weigh([model.fragment(words) for model in self.models.values()])

    def states(self, words: Sequence[Any]) -> tuple[object, object]:
        """All that a run shows to its left, and to its right."""
        states = [model.fragment(words).state for model in self.models.values()]
        lefts = tuple((state.left, state.closed, state.anchored) for state in states)
        return lefts, tuple(state.right for state in states)

    def gain(self, before: Sequence[Any], after: Sequence[Any]) -> float:
        """What one run adds to the score of the next, when the words before it do not matter."""
        if ls.EOS in before or ls.BOS in after:
            return 0.0
        return self.plain([*before, *after]) - self.plain(before) - self.score(after)

    def plain(self, tokens: Sequence[Any]) -> float:
        """The score of a run with no rest costs, unless a model has nothing else."""
        if any(model.rest == "pessimistic" for model in self.unmapped):
            return self.score(tokens)
        words = [token for token in tokens if isinstance(token, str)]
        bos, eos = ls.BOS in tokens, ls.EOS in tokens
        models = zip(self.scales, self.models.values(), strict=True)
        return sum(scale * model.score(words, bos=bos, eos=eos) for scale, model in models)

    def going_on(self, word: str, least: float) -> float:
        """The weighted log10 probability that a sentence does not end after a word."""
        if not any(self.scales) or max(model.order for model in self.unmapped) == 1:
            return 0.0
        weight = sum(map(abs, self.scales)) if len(self.scales) > 1 else self.scales[0]
        ending = (self.plain([word, ls.EOS]) - self.plain([word])) / weight
        return weight * math.log10(max(1 - 10 ** min(ending, 0), 10**least))

    def weigh(self, fragments: Sequence[ls.Fragment]) -> float:
        return sum(s * fragment.score for s, fragment in zip(self.scales, fragments, strict=True))

    def penalties(self, words: Sequence[str]) -> dict[str, float]:
        """The features that count words. Every sentence has the same markers, so they go free."""
        features = self.conventions.length_features(len(words), 0)
        for name, model in self.models.items():
            features |= self.conventions.model_features(name, 0, sum(w not in model for w in words))
        return features

    def after(self, prefix: Prefix | None, token: Any) -> tuple[Prefix, float]:
        """The prefix with one more token, and that token's weighted score."""
        longer = fragments = tuple(model.fragment([ls.BOS]) for model in self.models.values())
        if token is not ls.BOS:
            pairs = zip(
                self.models.values(), prefix.fragments if prefix else fragments, strict=True
            )
            longer = tuple(model.join(words, model.fragment([token])) for model, words in pairs)
        gain = self.weigh(longer) - (self.weigh(prefix.fragments) if prefix else 0)
        return Prefix(longer, token is ls.EOS), gain
