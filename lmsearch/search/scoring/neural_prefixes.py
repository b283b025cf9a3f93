"""The prefixes that left-to-right search has had neural models score, as a trie."""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lmsearch._util.tokens import EOS, Token
from lmsearch.lm.neural.source import END
from lmsearch.search.scoring.allowances import Allowances
from lmsearch.search.scoring.models import Scoring


@dataclass(eq=False, slots=True)
class _Prefix:
    number: int
    totals: list[float]  # For each model, its log10 probability and then its unknown words.
    score: float  # Weighted.
    unended: "_Prefix | None" = None  # If this ends the sentence, the same words without the end.
    following: dict[Token, "_Prefix"] = field(default_factory=dict)
    used: tuple[str, ...] = ()  # Its words that have an allowance.
    allowance: float = 0.0  # As the search was last told it.


class Extension(NamedTuple):
    prefix: int
    token: Token | None  # None for one that neural models do not read.
    is_goal: bool


class NeuralPrefixes:
    """A state can be large, so only those of the latest step's prefixes are kept."""

    def __init__(self, scoring: Scoring, expected: Sequence[str]) -> None:
        """`expected` is the best sentence without the neural models."""
        self._scoring, self._models = scoring, scoring.neural
        unit = sum(abs(scoring.weight_of(name)) for name in self._models)
        self._allowances = Allowances(expected, unit)
        self._all = [_Prefix(0, [0.0] * 2 * len(self._models), 0.0)]
        self._states = {self._all[0]: [model.backend.start() for model in self._models.values()]}

    def extend(self, given: Sequence[tuple[Any, ...]]) -> list[tuple[float, int]]:
        """For each `Extension` of one step, the change in its score, and the longer prefix."""
        asked = [Extension(*fields) for fields in given]
        starts = [self._all[extension.prefix] for extension in asked]
        # A forest can put words after a marker, and the sentence then goes on as if it had none.
        steps = [(p.unended or p, e.token) for p, e in zip(starts, asked, strict=True)]
        self._score([(p, t) for p, t in dict.fromkeys(steps) if t and not self._is_ready(p, t)])
        ends = [p.following[t] if t else own for own, (p, t) in zip(starts, steps, strict=True)]
        self._states = {p: self._states[p] for p in (end.unended or end for end in ends)}
        changes = self._changes(list(zip(asked, starts, ends, strict=True)))
        return [(change, end.number) for change, end in zip(changes, ends, strict=True)]

    def _changes(self, moves: Sequence[tuple[Extension, _Prefix, _Prefix]]) -> list[float]:
        for asked, start, end in moves:
            if isinstance(asked.token, str):
                self._allowances.observe(asked.token, start.score - end.score)
        before = [start.allowance for _, start, _ in moves]
        for asked, start, end in moves:
            end.used = self._allowances.after(start.used, asked.token)
            end.allowance = self._allowances.total(end.used)
        return [
            self._surprise(asked, start, end) - old + (0 if asked.is_goal else end.allowance)
            for (asked, start, end), old in zip(moves, before, strict=True)
        ]

    def _surprise(self, asked: Extension, start: _Prefix, end: _Prefix) -> float:
        estimate = self._scoring.neural_estimate if isinstance(asked.token, str) else 0.0
        return end.score - start.score - estimate

    def features(self, words: Sequence[str]) -> dict[str, float]:
        """Of a sentence that the search has found."""
        prefix = self._all[0]
        for word in words:
            prefix = prefix.following[word]
        totals = prefix.following[EOS].totals
        features: dict[str, float] = {}
        for name, log_prob, unknown in zip(self._models, totals[::2], totals[1::2], strict=True):
            features |= self._scoring.conventions.model_features(name, log_prob, int(unknown))
        return features

    def tally(self, number: int, token: Token) -> Iterator[float]:
        """What a token that was scored after a prefix adds to each model's two features."""
        prefix = self._all[number]
        longer = (prefix.unended or prefix).following[token]
        return map(operator.sub, longer.totals, prefix.totals)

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
        added: list[float] = []
        for (name, model), log_prob in zip(self._models.items(), log_probs, strict=True):
            is_unknown = isinstance(token, str) and not model.knows(token)
            score += self._scoring.weight_of(name) * log_prob
            score += self._scoring.unknown_weight_of(name) * is_unknown
            added += log_prob, is_unknown
        totals = list(map(operator.add, prefix.totals, added))
        longer = _Prefix(len(self._all), totals, score, prefix if token is EOS else None)
        prefix.following[token] = longer
        self._all.append(longer)
