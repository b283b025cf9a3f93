from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self, disjoint_base

from lmsearch._fast.core import Lines, Marker
from lmsearch._fast.forest import Outline, RuleRanking, RuleTable

@disjoint_base
class GrammarIndex:
    table: RuleTable
    unary_rules: dict[tuple[str, str], tuple[str, int] | None]
    def __len__(self) -> int: ...
    @property
    def has_demands(self) -> bool: ...
    def has_word(self, word: str) -> bool: ...
    def has_label(self, label: str) -> bool: ...
    def final_label(self, glue: bool) -> str | None: ...
    def drop_glue(self) -> None: ...
    def drop_demands(self) -> None: ...
    def rule_labels(self, glue: bool) -> list[str]: ...
    def group_starts(self) -> NDArray[np.uint32]: ...
    def gap_labels(self) -> set[str]: ...
    def add_glue(
        self,
        label: str,
        source: Iterable[str | Marker],
        target: tuple[Marker | int, ...],
        features: Mapping[str, float],
    ) -> None: ...
    def seal(self, ranked_labels: Iterable[str]) -> None: ...
    def new_layer(self) -> GrammarIndex: ...
    def clone(self) -> GrammarIndex: ...

@disjoint_base
class RuleReader:
    unread_line: int
    skipped_line: int
    def __new__(cls, lines: Lines, grammar: GrammarIndex, style: Any) -> Self: ...
    def read(self) -> None: ...

@disjoint_base
class CdecReader(RuleReader): ...

class JoshuaReader(CdecReader): ...

@final
class MosesReader(RuleReader): ...

@final
class RuleSieve: ...

def keep_best_rules(index: GrammarIndex, ranking: RuleRanking, most: int) -> None: ...

_Copy = tuple[str, tuple[str, ...], Mapping[str, float], float]

@final
class ParseInput:
    table: RuleTable
    takes_any_goal: bool
    limits_unary: bool
    copies_known_words: bool
    def __new__(
        cls,
        indexes: tuple[GrammarIndex, ...],
        max_spans: Sequence[int],
        has_own_glue: bool,
        goal: str,
    ) -> Self: ...
    def add_node(
        self,
        position: int,
        arcs: Iterable[tuple[int, str | Marker, Mapping[str, float]]],
        copies_of: Callable[[str], Iterable[_Copy]] | None,
    ) -> None: ...
    def add_tree(
        self,
        brackets: Iterable[tuple[str, int, int]],
        forbid_crossing: bool,
        match_features: Mapping[str, float],
        cross_features: Mapping[str, float],
    ) -> None: ...
    def set_inner_spans(self, spans: Sequence[tuple[int, int] | None]) -> None: ...

@disjoint_base
class SpanMatches: ...

@final
class ParseChart: ...

@final
class OutlineWriter: ...

def parse(
    source: ParseInput, rankings: tuple[RuleRanking, ...] = ..., most_labels: int = 0
) -> Outline: ...
