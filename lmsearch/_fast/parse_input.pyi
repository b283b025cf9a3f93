from collections.abc import Iterable, Mapping, Sequence

from .grammar import GrammarIndex
from .text import Marker

class ParseInput:
    def __init__(self, grammar: GrammarIndex, max_span: int, goal: str) -> None: ...
    def allow_pass_through(self, label: str, known_words: bool) -> None: ...
    def add_node(
        self,
        position: int,
        arcs: Iterable[tuple[int, str | Marker, Mapping[str, float]]],
        pass_through_features: Mapping[str, float],
    ) -> None: ...
    def add_tree(
        self,
        brackets: Iterable[tuple[str, int, int]],
        forbid_crossing: bool,
        match_features: Mapping[str, float],
        cross_features: Mapping[str, float],
    ) -> None: ...
    def set_inner_spans(self, spans: Sequence[tuple[int, int] | None]) -> None: ...
