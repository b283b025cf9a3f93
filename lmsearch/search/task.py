"""What one call of `decode` asks for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from lmsearch._fast.forest import Graph
from lmsearch._fast.lm import Store
from lmsearch.forest.contents import Contents
from lmsearch.forest.forest import Forest, contents_of, forest_of
from lmsearch.lm.model import LanguageModel, store_of
from lmsearch.search.features import Feature
from lmsearch.search.session import Session
from lmsearch.search.weight_lookup import WeightLookup


@dataclass(frozen=True)
class Task:
    forest: Forest
    lm: LanguageModel
    weights: WeightLookup
    features: Sequence[Feature]
    minimize: bool
    recombine: bool

    @property
    def contents(self) -> Contents:
        return contents_of(self.forest)

    @cached_property
    def store(self) -> Store:
        """Opened once, since a backend with no vocabulary numbers its words afresh each time."""
        return store_of(self.lm)

    @property
    def unit(self) -> float:
        """What one log10 of the model's score is worth. Only that part of an estimate can err."""
        return abs(self.contents.conventions.model_weight(self.weights))

    def frozen(self) -> "Task":
        """The same task, whatever cells or root the caller's forest is given later."""
        return replace(self, forest=forest_of(self.contents.frozen()))

    def session(self, graph: Graph) -> Session:
        """For the forest's own graph, or for a part of it."""
        switches = {"minimize": self.minimize, "recombine": self.recombine}
        conventions = self.contents.conventions
        return Session(
            graph, self.lm, self.store, self.weights, self.features, conventions, **switches
        )
