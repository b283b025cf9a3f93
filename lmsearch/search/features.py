"""Stateful features: a user's own scores, whose states take part in recombination."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NamedTuple, Protocol

from lmsearch._fast.forest import Graph
from lmsearch._util.checks import finite, listed, method_name
from lmsearch.errors import InputError
from lmsearch.forest.edges import Edge


class Feature(Protocol):
    """Scores each hypothesis as it enters a beam. Two methods are optional.

    `finish(state)` gives a value for a whole sentence, or None to reject it. `estimate(edge)`
    guesses an edge's value, to steer the search before `score` is called.
    """

    @property
    def name(self) -> str:
        """Its name among the weights and in a derivation's features."""

    def score(self, edge: Edge, children: tuple[Any, ...], /) -> tuple[float, Hashable] | None:
        """A value and a state, or None to reject the hypothesis.

        A number in `edge.target` is a gap, and `children[number]` is the state of what fills it.
        """


class Outcome(NamedTuple):
    score: float  # Weighted, and less the estimate that the rule has had.
    state: int
    values: Mapping[str, float]


class Features:
    """Asks all of a search's features, once for each edge and combination of states."""

    def __init__(
        self,
        features: Iterable[Feature],
        graph: Graph,
        weights: Mapping[str, float],
        reserved: Iterable[str],
    ) -> None:
        self._features = [_checked(feature) for feature in listed(features, "features")]
        if len({feature.name for feature in self._features}) < len(self._features):
            raise InputError("two stateful features have the same name")
        for name in {feature.name for feature in self._features}.intersection(reserved):
            raise InputError(f"search computes {name} itself, so no feature can have that name")
        self._graph, self._weights = graph, weights
        self._states: list[tuple[Hashable, ...]] = [()]  # Search reserves the number 0.
        self._numbers: dict[tuple[Hashable, ...], int] = {}
        self._edges: dict[int, tuple[Edge, float]] = {}
        self._outcomes: dict[tuple[int | None, tuple[int, ...]], Outcome | None] = {}

    def __len__(self) -> int:
        return len(self._features)

    def estimate(self, rule: int) -> float:
        if rule not in self._edges:
            edge = Edge(*self._graph.rule(rule))
            guesses = {
                feature.name: _value(feature, "estimate", feature.estimate(edge))
                for feature in self._features
                if hasattr(feature, "estimate")
            }
            self._edges[rule] = edge, self._weigh(guesses)
        return self._edges[rule][1]

    def apply(self, rule: int | None, children: tuple[int, ...]) -> Outcome | None:
        """With no rule, the one child is a whole sentence."""
        key = rule, children
        if key not in self._outcomes:
            self._outcomes[key] = (
                self._finish(*children) if rule is None else self._score(rule, children)
            )
        return self._outcomes[key]

    def _score(self, rule: int, children: tuple[int, ...]) -> Outcome | None:
        edge, estimate = self._edges[rule]
        values, states = {}, []
        for position, feature in enumerate(self._features):
            answer = feature.score(edge, tuple(self._states[child][position] for child in children))
            if answer is None:
                return None
            values[feature.name], state = _value_and_state(feature, answer)
            states.append(state)
        number = self._numbers.setdefault(tuple(states), len(self._states))
        if number == len(self._states):
            self._states.append(tuple(states))
        return Outcome(self._weigh(values) - estimate, number, values)

    def _finish(self, sentence: int) -> Outcome | None:
        values = {}
        for feature, state in zip(self._features, self._states[sentence], strict=True):
            answer = feature.finish(state) if hasattr(feature, "finish") else 0.0
            if answer is None:
                return None
            values[feature.name] = _value(feature, "finish", answer)
        return Outcome(self._weigh(values), 0, values)

    def _weigh(self, values: Mapping[str, float]) -> float:
        return sum(self._weights.get(name, 0.0) * value for name, value in values.items())


def _checked(feature: Any) -> Any:
    if isinstance(feature, type):
        raise TypeError(f"expected a feature, not its class; write {feature.__name__}()")
    if not isinstance(getattr(feature, "name", None), str) or not hasattr(feature, "score"):
        raise TypeError(f"{feature!r} is not a feature, which has a `name` and a `score` method")
    return feature


def _value(feature: Feature, method: str, value: object) -> float:
    return finite(value, f"the value from {method_name(feature, method)}")


def _value_and_state(feature: Feature, answer: object) -> tuple[float, Hashable]:
    method = method_name(feature, "score")
    if not isinstance(answer, tuple) or len(answer) != 2:
        raise TypeError(f"{method} must return (value, state) or None, not {answer!r}")
    try:
        hash(answer[1])
    except TypeError:
        raise TypeError(f"{method} returned the unhashable state {answer[1]!r}") from None
    return _value(feature, "score", answer[0]), answer[1]
