"""Models and features that are given as functions of a forest's source."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from lmsearch._util.checks import listed
from lmsearch.errors import InputError
from lmsearch.forest.forest import Forest, contents_of
from lmsearch.lm.model import LanguageModel
from lmsearch.search.scoring.features import Feature
from lmsearch.search.scoring.models import Model, Models

GivenModels = Models | Callable[[Any], Models] | Mapping[str, Model | Callable[[Any], Model]]
GivenFeatures = Iterable[Feature | Callable[[Any], Feature]] | Callable[[Any], Iterable[Feature]]


def is_per_sentence(given: object) -> bool:
    """A feature may be callable too, and a class is taken for a slip."""
    return callable(given) and not isinstance(given, type) and not hasattr(given, "score")


def reusable(features: Any) -> Any:
    """An iterator would serve only the first sentence."""
    return features if is_per_sentence(features) else tuple(listed(features, "features"))


def models_for(forest: Forest, given: GivenModels) -> Models:
    lm: Models = _for(forest, given)
    return {name: _for(forest, lm[name]) for name in lm} if isinstance(lm, Mapping) else lm


def given_source(lm: Any, source: Any) -> Models:
    """Neural models may read it."""
    if isinstance(lm, Mapping):
        return {name: given_source(lm[name], source) for name in lm}  # type: ignore[misc]
    return lm.given(source) if isinstance(lm, LanguageModel) and source is not None else lm


def features_for(forest: Forest, given: GivenFeatures) -> list[Feature]:
    return [_for(forest, feature) for feature in listed(_for(forest, given), "features")]


def _for(forest: Forest, given: Any) -> Any:
    if not is_per_sentence(given):
        return given
    if contents_of(forest).source is None:
        raise InputError("a model or feature is a function of the source, so set `forest.source`")
    return given(forest.source)
