from collections.abc import Iterable, Mapping

from .text import Marker

class GrammarIndex:
    unary_rules: dict[tuple[str, str], int | None]
    def __len__(self) -> int: ...
    def has_gap(self, label: str) -> bool: ...
    def add_glue(
        self,
        label: str,
        gap_labels: Iterable[str],
        target: tuple[Marker | int, ...],
        features: Mapping[str, float],
    ) -> None: ...
    def seal(self, ranked_labels: Iterable[str]) -> None: ...
