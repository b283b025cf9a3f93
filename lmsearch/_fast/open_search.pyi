from collections.abc import Callable, Sequence

from .cell_search import CellSearch
from .fragments import _State
from .space import Space

class OpenSearch(CellSearch):
    def __init__(
        self,
        space: Space,
        beam: None,
        fill_cell: Callable[[OpenSearch, int, list[tuple[range, tuple[int, ...]]]], None],
    ) -> None: ...
    def rule(self, position: int) -> tuple[float, int, tuple[int, ...]]: ...
    def combine(self, position: int, children: Sequence[int]) -> tuple[float, _State]: ...
    def keep(self, position: int, children: Sequence[int]) -> bool: ...
    def correction(self, position: int, children: Sequence[tuple[int, int, int]]) -> float: ...
