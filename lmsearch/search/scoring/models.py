"""What a search scores with: its models by name, its features, and their weights."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from lmsearch._fast.lm import Store
from lmsearch._fast.search import FeatureSet, JointStore, Member
from lmsearch._util.caching import cached_property
from lmsearch.errors import InputError
from lmsearch.forest.conventions import Conventions
from lmsearch.lm.mapped import MappedModel, word_map_of
from lmsearch.lm.model import LanguageModel, neural_of, source_of, store_of
from lmsearch.search.scoring.features import Feature, checked_features, names_of, set_to_work
from lmsearch.search.scoring.guide import GUIDE, GUIDE_WEIGHT
from lmsearch.search.scoring.weight_lookup import WeightLookup

Model = LanguageModel | MappedModel
Models = Model | Mapping[str, Model] | None
"""One model, several by the names of their features, or none."""


def named_models(lm: Models, conventions: Conventions) -> dict[str, Model]:
    if not isinstance(lm, Mapping):
        return {} if lm is None else {conventions.model: lm}
    for wrong in (name for name in lm if not isinstance(name, str)):
        raise TypeError(f"the name of a model must be a string, not {wrong!r}")
    return {str.__str__(name): model for name, model in lm.items()}


class Scoring:
    """Compiled search sees one store, which stands for all the n-gram models."""

    def __init__(
        self,
        lm: Models,
        weights: WeightLookup,
        features: Iterable[Feature],
        conventions: Conventions,
    ) -> None:
        self.lm, self.weights, self.conventions = lm, weights, conventions
        self.models, self.features = named_models(lm, conventions), checked_features(features)
        sources = {name: neural_of(_unmapped(model)) for name, model in self.models.items()}
        self.neural = {name: source for name, source in sources.items() if source}
        self.ngrams = {name: self.models[name] for name in sources if name not in self.neural}
        self.feature_names = [name for feature in self.features for name in names_of(feature)]
        self.model_feature_names = [
            feature for name in self.models for feature in conventions.model_features(name, 0, 0)
        ]
        self.computed_names = [*self.model_feature_names, *conventions.length_features(0, 0)]
        for name, uses in Counter(self.computed_names).items():
            if uses > 1:
                raise InputError(f"no model can be named {name}, which search computes already")

    def without_neural(self) -> "Scoring":
        return self._with(self.ngrams)

    def guided_by(self, name: str, guide: LanguageModel) -> "Scoring":
        return self._with({**self.models, name: guide})

    def _with(self, models: Models) -> "Scoring":
        """It keeps the `unit`, so that beams leave room for any model that it lacks."""
        other = Scoring(models, self.weights, self.features, self.conventions)
        other.lm, other.unit = self.lm, self.unit or other.unit
        return other

    def weight_of(self, model: str) -> float:
        """What one log10 of a model's score is worth."""
        if model.startswith(GUIDE):
            return GUIDE_WEIGHT
        return self.weights.get(model, 0.0) * self.conventions.model_scale

    @cached_property
    def unit(self) -> float:
        """What one log10 from every model is worth. Only that part of an estimate can err."""
        return sum(abs(self.weight_of(name)) for name in self.models)

    @cached_property
    def ngram_weight(self) -> float:
        """That of the store's scores."""
        weights = [self.weight_of(name) for name in self.ngrams]
        return sum(map(abs, weights)) if self._is_joint else weights[0]

    @property
    def is_fixed(self) -> bool:
        """Whether the store's answers never change."""
        return all(source_of(_unmapped(model)).is_fixed for model in self.ngrams.values())

    @cached_property
    def computed_weights(self) -> dict[str, float]:
        """The fields of a compiled `ComputedWeights`."""
        weight = self.weights.get(self.conventions.word_penalty, 0)
        [word], [marker] = (self.conventions.length_features(*n).values() for n in ((1, 0), (0, 1)))
        return {
            "language_model": self.ngram_weight,
            "unknown_word": sum(map(self.unknown_weight_of, self.ngrams)),
            "word": weight * word,
            "marker": weight * marker,
        }

    def unknown_weight_of(self, model: str) -> float:
        return self.weights.get(model + self.conventions.unknown_suffix, 0.0)

    def open_store(self) -> Store:
        """For one thread at a time."""
        self.check_files()
        if not self._is_joint:
            return next(iter(self._stores.values()))
        return JointStore(tuple(map(self._member, self.ngrams)))

    def check_files(self) -> None:
        """Raises if a mapped model has been written over."""
        for store in self._stores.values():
            store.check_file()

    def start_features(self) -> FeatureSet | None:
        """For one search."""
        return set_to_work(self.features, self.weights, self.computed_names)

    def computed_features(
        self, accounts: Sequence[tuple[float, int]], words: int, markers: int
    ) -> dict[str, float]:
        """`accounts` has each n-gram model's score, and how many of the words it lacks."""
        features: dict[str, float] = {}
        for name, account in zip(self.ngrams, accounts, strict=True):
            features |= self.conventions.model_features(name, *account)
        return features | self.conventions.length_features(words, markers)

    @cached_property
    def _is_joint(self) -> bool:
        return [isinstance(model, LanguageModel) for model in self.ngrams.values()] != [True]

    @cached_property
    def _stores(self) -> dict[str, Store]:
        """Opened once, so that a backend is asked about each n-gram once."""
        return {name: store_of(_unmapped(model)) for name, model in self.ngrams.items()}

    def _member(self, name: str) -> Member:
        model, total = self.ngrams[name], self.ngram_weight
        share = self.weight_of(name) / total if total else 1 / len(self.ngrams)
        word_map = word_map_of(model) if isinstance(model, MappedModel) else None
        return Member(self._stores[name], share, self.unknown_weight_of(name), word_map)


def _unmapped(model: Model) -> LanguageModel:
    return model.model if isinstance(model, MappedModel) else model
