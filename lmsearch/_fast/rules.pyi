from collections.abc import Mapping
from typing import Any

from .text import Marker

_Description = tuple[tuple[str | Marker | int, ...], float, Mapping[str, float], Any]

class RuleTable:
    def __len__(self) -> int: ...
    def append(
        self, target: tuple[Any, ...], score: float, features: Mapping[str, float], payload: Any
    ) -> None: ...
    def describe(self, rule: int) -> _Description: ...
