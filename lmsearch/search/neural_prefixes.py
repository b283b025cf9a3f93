"""The prefixes that left-to-right search has had neural models score, as a trie."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lmsearch._util.tokens import EOS, Token
from lmsearch.lm.neural import END
from lmsearch.search.scoring import Scoring


@dataclass(eq=False, slots=True)
class _Prefix:
    number: int
    log_probs: list[float]  # By model.
    score: float  # Weighted.
    unended: "_Prefix | None" = None  # If this ends the sentence, the same words without the end.
    following: dict[Token, "_Prefix"] = field(default_factory=dict)


class NeuralPrefixes:
    """A state can be large, so only those of the latest step's prefixes are kept."""

    def __init__(self, scoring: Scoring) -> None:
        self.weight = scoring.neural_weight
        self._scoring, self._models = scoring, scoring.neural
        self._all = [_Prefix(0, [0.0] * len(self._models), 0.0)]
        self._states = {self._all[0]: [model.backend.start() for model in self._models.values()]}

    def extend(self, pairs: Sequence[tuple[int, Token | None]]) -> list[tuple[float, int]]:
        """What each token adds to its prefix's score, and the longer prefix. None adds nothing."""
        asked = [(self._all[number], token) for number, token in pairs]
        # A forest can put words after a marker, and the sentence then goes on as if it had none.
        steps = [(prefix.unended or prefix, token) for prefix, token in asked]
        self._score([(p, t) for p, t in dict.fromkeys(steps) if t and not self._is_ready(p, t)])
        reached = [
            unended.following[token] if token else prefix
            for (prefix, token), (unended, _) in zip(asked, steps, strict=True)
        ]
        kept = (prefix.unended or prefix for prefix in reached)
        self._states = {prefix: self._states[prefix] for prefix in kept}
        return [(b.score - a.score, b.number) for (a, _), b in zip(asked, reached, strict=True)]

    def features(self, words: Sequence[str]) -> dict[str, float]:
        """Of a sentence that the search has found."""
        prefix = self._all[0]
        for word in words:
            prefix = prefix.following[word]
        log_probs = prefix.following[EOS].log_probs
        features: dict[str, float] = {}
        for (name, model), log_prob in zip(self._models.items(), log_probs, strict=True):
            unknown = sum(not model.knows(word) for word in words)
            features |= self._scoring.conventions.model_features(name, log_prob, unknown)
        return features

    def tally(self, number: int, token: Token) -> Iterator[float]:
        """What a token that was scored after a prefix adds to each model's two features."""
        prefix = self._all[number]
        longer = (prefix.unended or prefix).following[token]
        for n, model in enumerate(self._models.values()):
            yield longer.log_probs[n] - prefix.log_probs[n]
            yield isinstance(token, str) and not model.knows(token)

    def forget_states(self) -> None:
        self._states = {}

    def _is_ready(self, prefix: _Prefix, token: Token) -> bool:
        longer = prefix.following.get(token)
        return longer is not None and (token is EOS or longer in self._states)

    def _score(self, steps: Sequence[tuple[_Prefix, Token]]) -> None:
        if not steps:
            return
        by_model = [
            model.extend(
                [
                    (self._states[prefix][n], model.spelling(t) if isinstance(t, str) else END)
                    for prefix, t in steps
                ]
            )
            for n, model in enumerate(self._models.values())
        ]
        for (prefix, token), *answers in zip(steps, *by_model, strict=True):
            if token not in prefix.following:
                self._add(prefix, token, [log_prob for log_prob, _ in answers])
            self._states[prefix.following[token]] = [state for _, state in answers]

    def _add(self, prefix: _Prefix, token: Token, log_probs: list[float]) -> None:
        score = prefix.score
        for (name, model), log_prob in zip(self._models.items(), log_probs, strict=True):
            score += self._scoring.weight_of(name) * log_prob
            if isinstance(token, str) and not model.knows(token):
                score += self._scoring.unknown_weight_of(name)
        totals = [sum(parts) for parts in zip(prefix.log_probs, log_probs, strict=True)]
        longer = _Prefix(len(self._all), totals, score, prefix if token is EOS else None)
        prefix.following[token] = longer
        self._all.append(longer)
