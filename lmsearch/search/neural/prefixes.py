"""The prefixes that neural models have scored, as a trie."""

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmsearch.automata.conditions import Words
from lmsearch.lm.neural.source import END
from lmsearch.search.scoring.models import Scoring


@dataclass(eq=False, slots=True)
class Prefix:
    words: Words
    totals: Sequence[float]  # For each model, its log10 probability and then its unknown words.
    score: float  # Weighted.
    states: list[Any] | None  # By model. They can be large, so they go once they are passed.
    following: dict[str | None, "Prefix"] = field(default_factory=dict)  # None ends the sentence.


Step = tuple[Prefix, str | None]


class Prefixes:
    def __init__(self, scoring: Scoring) -> None:
        self._scoring, self._models = scoring, scoring.neural
        states = [model.backend.start() for model in self._models.values()]
        self.empty = Prefix((), [0.0] * 2 * len(states), 0.0, states)
        self.sentences: dict[Words, Prefix] = {}
        self.unit = sum(abs(scoring.weight_of(name)) for name in self._models)
        self.has_guesses = all(model.has_guesses for model in self._models.values())

    def take(self, steps: Iterable[Step]) -> None:
        """Each then has its longer prefix in `following`. Each model is called at most once."""
        if not (new := [(p, word) for p, word in dict.fromkeys(steps) if word not in p.following]):
            return
        by_model = [
            model.extend([(_state(p, n), END if w is None else model.spelling(w)) for p, w in new])
            for n, model in enumerate(self._models.values())
        ]
        for (prefix, word), *answers in zip(new, *by_model, strict=True):
            prefix.following[word] = longer = self._longer(prefix, word, answers)
            if word is None:
                self.sentences[prefix.words] = longer

    def guesses(self, prefixes: Sequence[Prefix], words: Sequence[str | None]) -> NDArray[Any]:
        """By prefix and word, about what taking that step would add to the score."""
        guessed = np.zeros((len(prefixes), len(words)))
        for number, (name, model) in enumerate(self._models.items()):
            spelt = [END if word is None else model.spelling(word) for word in words]
            unknown = np.array([word is not None and not model.knows(word) for word in words])
            log_probs = model.guess([_state(prefix, number) for prefix in prefixes], spelt)
            guessed += self._scoring.weight_of(name) * log_probs
            guessed += self._scoring.unknown_weight_of(name) * unknown
        return guessed

    def features(self, words: Words) -> dict[str, float]:
        totals, features = self.sentences[words].totals, dict[str, float]()
        for name, log_prob, unknown in zip(self._models, totals[::2], totals[1::2], strict=True):
            features |= self._scoring.conventions.model_features(name, log_prob, int(unknown))
        return features

    def _longer(self, prefix: Prefix, word: str | None, answers: list[tuple[float, Any]]) -> Prefix:
        score, added = prefix.score, list[float]()
        for (name, model), (log_prob, _) in zip(self._models.items(), answers, strict=True):
            is_unknown = word is not None and not model.knows(word)
            score += self._scoring.weight_of(name) * log_prob
            score += self._scoring.unknown_weight_of(name) * is_unknown
            added += log_prob, is_unknown
        totals = list(map(operator.add, prefix.totals, added))
        if word is None:
            return Prefix(prefix.words, totals, score, None)
        return Prefix((*prefix.words, word), totals, score, [state for _, state in answers])


def _state(prefix: Prefix, model: int) -> Any:
    assert prefix.states is not None
    return prefix.states[model]


def next_word(words: Words, length: int) -> str | None:
    """Of a sentence, after so many."""
    return words[length] if length < len(words) else None
