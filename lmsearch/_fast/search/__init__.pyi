from collections.abc import Callable, Mapping, Sequence
from typing import Any, final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Never, Self, disjoint_base

from lmsearch._fast.forest import Deficits, Graph, Outline, RuleRanking, RuleTable
from lmsearch._fast.lm import FragmentScorer, Store, Vocabulary, _State
from lmsearch.forest.derivation import RuleRecord, StepRecord

C_VERSION: int
PIECE_LABEL: str
SPECIAL_WORDS: tuple[str, str, str]

@final
class Member:
    store: Store
    def __new__(
        cls, store: Store, share: float, unknown_weight: float, word_map: object
    ) -> Self: ...

@final
class JointStore(Store):
    members: tuple[Member, ...]
    def __new__(cls, members: tuple[Member, ...]) -> Self: ...

@final
class FeatureValues:
    names: list[str]
    def __new__(cls, weights: Mapping[str, float], reserved: Sequence[str]) -> Self: ...

@disjoint_base
class FeatureCaller: ...

@disjoint_base
class EdgeView:
    @property
    def target(self) -> tuple[Any, ...]: ...
    @property
    def source(self) -> tuple[Any, ...] | None: ...
    @property
    def alignment(self) -> tuple[tuple[int, int], ...]: ...
    @property
    def score(self) -> float: ...
    @property
    def payload(self) -> Any: ...
    @property
    def features(self) -> Mapping[str, float]: ...
    @property
    def label(self) -> str | None: ...
    @property
    def span(self) -> tuple[int, int] | None: ...

@final
class PythonCaller(FeatureCaller):
    def __new__(
        cls, feature: object, values: FeatureValues, edge_type: type[EdgeView], checks: object
    ) -> Self: ...

@final
class FeatureSet:
    values: FeatureValues
    callers: tuple[FeatureCaller, ...]
    has_estimates: bool
    def __new__(cls, values: FeatureValues, callers: tuple[FeatureCaller, ...]) -> Self: ...
    def are_foreseen(self, outline: Outline, tolerance: float) -> bool: ...

@disjoint_base
class RuleScores(RuleRanking): ...

@final
class Beams:
    pops: int
    recombinations: int

@disjoint_base
class LazyBeams: ...

@disjoint_base
class Space:
    scorer: FragmentScorer
    beams: Beams
    has_pruned: bool
    features: FeatureSet | None
    def __new__(
        cls,
        graph: Graph,
        store: Store,
        scoring: object,
        features: FeatureSet | None,
        minimize: bool,
        recombine: bool,
    ) -> Self: ...
    def hypotheses(self, cell: int) -> range: ...
    def describe(self, hypothesis: int) -> tuple[float, _State]: ...
    def finish(self, root: int) -> int | None: ...

@disjoint_base
class CellSearch:
    beam: int
    def __new__(cls, space: Space) -> Self: ...
    def set_beam(self, beam: int | None) -> None: ...
    def fill_cells(self, begin: int, end: int) -> None: ...
    def fill_planned(
        self,
        begin: int,
        end: int,
        beams: NDArray[np.int64],
        widths: NDArray[np.float64],
        hope: float,
    ) -> None: ...
    def fill_below(self, root: int) -> None: ...

@final
class ExhaustiveSearch(CellSearch): ...

@final
class CubeSearch(CellSearch):
    def __new__(cls, space: Space, score_on_push: bool) -> Self: ...

@final
class StateTrees: ...

@final
class IncrementalSearch(CellSearch): ...

@final
class OpenSearch(CellSearch):
    fill_cell: Any
    def __new__(
        cls,
        space: Space,
        fill_cell: Callable[[OpenSearch, int, list[tuple[range, tuple[int, ...]]]], bool],
    ) -> Self: ...
    def rule(self, position: int) -> tuple[float, int, tuple[int, ...]]: ...
    def combine(self, position: int, children: Sequence[int]) -> tuple[float, _State]: ...
    def keep(self, position: int, children: Sequence[int]) -> bool: ...
    def correction(self, position: int, children: Sequence[tuple[int, int, int]]) -> float: ...

@final
class WideEdges: ...

@final
class WordEstimates(RuleScores):
    def __new__(
        cls, table: RuleTable, scorer: FragmentScorer, scoring: object, features: FeatureSet | None
    ) -> Self: ...
    def rank_all(self, starts: NDArray[np.uint32]) -> None: ...

@final
class NextTokens: ...

@final
class Junctions: ...

@final
class EdgeEstimates:
    deficits: Deficits
    inside: list[float]
    def __new__(cls, deficits: Deficits, space: Space) -> Self: ...
    def find_inside(self) -> bool: ...
    def find_deficits(self) -> None: ...

@final
class TargetTrie: ...

@final
class EarleyChart: ...

@final
class ChartWriter(LazyBeams):
    sentences: int | None

@final
class LeftToRightSearch:
    def __new__(
        cls, estimates: EdgeEstimates, beam: int | None, floor: int, width: float
    ) -> Self: ...
    def run(self) -> ChartWriter: ...

@final
class Derivations: ...

@final
class Ranker:
    def __new__(cls, space: Space, lazy_beams: LazyBeams, unique: bool) -> Self: ...
    def find(self, hypothesis: int, rank: int) -> int | None: ...

@final
class Reader:
    def __new__(cls, ranker: Ranker) -> Self: ...
    def read(
        self, derivation: int
    ) -> tuple[
        tuple[str, ...],
        float,
        dict[str, float],
        tuple[StepRecord, ...],
        tuple[RuleRecord, ...],
        tuple[int, ...] | None,
    ]: ...

@disjoint_base
class Tallier: ...

@final
class BottomUpTallier(Tallier):
    def __new__(cls, space: Space, models: int) -> Self: ...

@final
class LeftToRightTallier(Tallier):
    def __new__(cls, space: Space, models: int, writer: ChartWriter) -> Self: ...

@final
class RescoredWriter: ...

def write_rescored(
    tallier: Tallier, lazy_beams: LazyBeams, goal: int, columns: Sequence[tuple[str | None, float]]
) -> Graph: ...

class CallbackFailure(Exception): ...

@final
class CompiledFeature:
    names: tuple[str, ...]
    def __init__(self, *args: Never, **kwargs: Never) -> None: ...
    @property
    def name(self) -> str: ...
    @property
    def has_estimate(self) -> bool: ...

@final
class CompiledCaller(FeatureCaller):
    def __new__(cls, feature: CompiledFeature, values: FeatureValues) -> Self: ...

@final
class CompiledLookup:
    order: int
    words: tuple[str, ...]
    def __init__(self, *args: Never, **kwargs: Never) -> None: ...
    def ask(self, ngram: Sequence[Any]) -> tuple[float, float, float, bool, bool] | None: ...

@final
class CompiledStore(Store):
    def __new__(cls, source: CompiledLookup, vocabulary: Vocabulary) -> Self: ...

@final
class OpenChart: ...

def c_table(hooks: object) -> object: ...
