"""Stateful features: a user's own scores, whose states take part in recombination."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any, Protocol

from lmsearch._fast.search import (
    CompiledCaller,
    CompiledFeature,
    EdgeView,
    FeatureCaller,
    FeatureSet,
    FeatureValues,
    PythonCaller,
)
from lmsearch._util.checks import finite, listed, method_name
from lmsearch.errors import InputError
from lmsearch.forest.edges import Edge

Value = float | Mapping[str, float]


class PlacedEdge(EdgeView, Edge):
    """An edge as a feature gets it, with numbers for gaps, and its cell's `label` and `span`."""

    def __eq__(self, other: object) -> bool:
        return other == Edge(*(getattr(self, field.name) for field in fields(Edge)))

    def __new__(cls, *values: Any, **named: Any) -> Any:
        """`dataclasses.replace` makes a plain edge."""
        return Edge(*values, **named)


class Feature(Protocol):
    """Scores each hypothesis as it is made. Two methods are optional.

    `finish(state)` gives a value for a whole sentence, or None to reject it. `estimate(edge)`
    guesses an edge's value, to steer the search before `score` is called. A value is a number, or
    a mapping from the names of several features to numbers.
    """

    @property
    def name(self) -> str:
        """Its name among the weights and in a derivation's features."""

    def score(
        self, edge: PlacedEdge, children: tuple[Any, ...], /
    ) -> tuple[Value, Hashable] | None:
        """Scores one use of an edge.

        Parameters
        ----------
        edge : PlacedEdge
            A number in its `target` is a gap.
        children : tuple
            By that number, the state of what fills each gap.

        Returns
        -------
        tuple or None
            A value and a hashable state, or None to reject the hypothesis.
        """


def checked_features(features: Iterable[Feature]) -> list[Feature]:
    checked = [_checked(feature) for feature in listed(features, "features")]
    names = [name for feature in checked for name in names_of(feature)]
    for name in (name for name in names if names.count(name) > 1):
        raise InputError(f"two stateful features have the same name, {name}")
    return checked


def names_of(feature: Feature) -> Sequence[str]:
    """Those that are known before it has scored anything."""
    return feature.names if isinstance(feature, CompiledFeature) else [str.__str__(feature.name)]


def has_estimates(features: Sequence[Feature]) -> bool:
    return any(
        feature.has_estimate
        if isinstance(feature, CompiledFeature)
        else hasattr(feature, "estimate")
        for feature in features
    )


def set_to_work(
    features: Sequence[Feature], weights: Mapping[str, float], reserved: Sequence[str]
) -> FeatureSet | None:
    """For one search."""
    if not features:
        return None
    values = FeatureValues(weights, reserved)
    return FeatureSet(values, tuple(_caller(feature, values) for feature in features))


def _caller(feature: Feature, values: FeatureValues) -> FeatureCaller:
    if isinstance(feature, CompiledFeature):
        return CompiledCaller(feature, values)
    return PythonCaller(feature, values, PlacedEdge, _Checks(feature))


def _checked(feature: Any) -> Any:
    if isinstance(feature, type):
        raise TypeError(f"expected a feature, not its class; write {feature.__name__}()")
    has_parts = isinstance(getattr(feature, "name", None), str) and hasattr(feature, "score")
    if not has_parts and not isinstance(feature, CompiledFeature):
        raise TypeError(f"{feature!r} is not a feature, which has a `name` and a `score` method")
    return feature


class _Checks:
    """Of a feature's answers, where they are not plain numbers."""

    def __init__(self, feature: Feature) -> None:
        self._feature = feature

    def values_in(self, value: object, method: str) -> dict[str, float]:
        method = method_name(self._feature, method)
        if isinstance(value, Mapping):
            return {name: finite(value[name], f"{name!r} from {method}") for name in value}
        return {self._feature.name: finite(value, f"the value from {method}")}

    def bad_answer(self, answer: object) -> TypeError:
        method = method_name(self._feature, "score")
        return TypeError(f"{method} must return (value, state) or None, not {answer!r}")

    def bad_state(self, state: object) -> TypeError:
        method = method_name(self._feature, "score")
        return TypeError(f"{method} returned the unhashable state {state!r}")
