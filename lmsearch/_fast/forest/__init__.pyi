from collections.abc import Callable, Mapping
from typing import Any, TypedDict, final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self, disjoint_base

from lmsearch._fast.core import Lines, Marker

_Side = tuple[str | Marker | int, ...]
_Alignment = tuple[tuple[int, int], ...]
_Description = tuple[_Side, float, Mapping[str, float], Any, _Side | None, _Alignment]
_Application = tuple[RuleTable, float, tuple[tuple[str, float], ...]]

@disjoint_base
class RuleTable:
    def __len__(self) -> int: ...
    def append(
        self,
        target: tuple[Any, ...],
        score: float,
        features: Mapping[str, float],
        payload: Any,
        source: tuple[Any, ...] | None,
        alignment: _Alignment,
    ) -> None: ...
    def has_feature(self, name: str) -> bool: ...
    def has_word(self, word: str) -> bool: ...
    def zero_feature(self, name: str) -> None: ...
    def features(self, most: int) -> list[str]: ...
    def all_words(self) -> list[str]: ...
    def describe(self, rule: int) -> _Description: ...

MAX_ARITY: int
MAX_BUNDLES: int
PIECE_LABEL: str

@disjoint_base
class Graph:
    table: RuleTable
    readers: int
    edge_count: int
    def __len__(self) -> int: ...
    def add_cell(
        self,
        bundles: list[tuple[_Application | _Description, tuple[int, ...]]],
        label: str | None,
        span: tuple[int, int] | None,
        check_markers: bool = True,
    ) -> int: ...
    def bundles_of(self, cell: int) -> list[tuple[range, tuple[int, ...]]]: ...
    def rule(self, rule: int) -> _Description: ...
    def annotation(self, cell: int) -> tuple[str | None, tuple[int, int] | None]: ...
    def has_label(self, label: str) -> bool: ...
    def count_derivations(self, root: int) -> float: ...

@final
class Outline:
    graph: Graph
    shared: tuple[RuleTable, ...]
    root: int
    is_pruned: bool
    def __new__(cls, graph: Graph, root: int, shared: tuple[RuleTable, ...] = ...) -> Self: ...

class _Survey(TypedDict):
    edges: int
    orderings: int
    exhaustive_pops: float
    is_nested: bool

def survey(outline: Outline) -> _Survey: ...
def words_in_outline(outline: Outline) -> list[str]: ...

@disjoint_base
class RuleRanking: ...

@final
class Deficits:
    def __new__(cls, outline: Outline, rankings: tuple[RuleRanking, ...]) -> Self: ...
    def rank_rules(self) -> None: ...

SPAN_BITS: int

def write_all(outline: Outline) -> Graph: ...
def write_within(
    deficits: Deficits, margin: float
) -> tuple[Graph, NDArray[np.float64], NDArray[np.int64]]: ...
def read_lazy_graph(lines: Lines) -> Graph: ...

@final
class GraphWriter: ...

@final
class LazyReader: ...

@final
class RuleCopier: ...

@final
class InsideOutside:
    graph: Graph
    root: int
    def __new__(
        cls, graph: Graph, root: int, weights: NDArray[np.float64], per_word: float, scale: float
    ) -> Self: ...
    @property
    def log_total(self) -> float: ...
    def cells(self) -> NDArray[np.float64]: ...
    def edges(self) -> NDArray[np.float64]: ...
    def expectations(self) -> tuple[list[float], float]: ...

def draw_derivation(
    sums: InsideOutside, draw_uniform: Callable[[], float]
) -> list[tuple[int, int]]: ...
def prune_graph(sums: InsideOutside, least: float) -> Graph: ...

@final
class Pruner: ...

OTHER_WORD: int
END_OF_SENTENCE: int
FIRST_OWN_WORD: int
MAX_PRODUCT_STEPS: int
STEPS_PER_BUNDLE: int

@final
class Intersection:
    outline: Outline
    def __new__(cls, outline: Outline, ranked: Deficits | None, may_cut: bool) -> Self: ...
    def meet(
        self, automaton: Any, margin: float = ..., spared: int = 0, is_frugal: bool = False
    ) -> None: ...

@final
class Moves: ...

@final
class RuleStock: ...

@final
class Patterns: ...

@final
class Neighbours: ...

@final
class Variants: ...

@final
class Walker: ...

@final
class ProductBuilder: ...

@final
class Thinner: ...

@disjoint_base
class OutlineDraft: ...

@final
class ProductWriter(OutlineDraft): ...

@final
class EdgeCutter(OutlineDraft): ...

@final
class FlatForest:
    def __new__(
        cls, graph: Graph, root: int, weights: NDArray[np.float64], bonuses: NDArray[np.float64]
    ) -> Self: ...

_Column = tuple[int, dict[str | None, float]]

@final
class PrefixChart:
    has_pruned: bool
    def __new__(cls, forest: FlatForest) -> Self: ...
    def start(self, least: float) -> _Column: ...
    def extend(self, prefix: int, word: str, least: float) -> _Column: ...
