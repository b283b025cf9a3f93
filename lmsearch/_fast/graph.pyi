from .rules import RuleTable, _Description

MAX_ARITY: int
MAX_BUNDLES: int

class Graph:
    table: RuleTable
    readers: int
    edge_count: int
    def __len__(self) -> int: ...
    def add_cell(
        self,
        bundles: list[tuple[RuleTable | _Description, tuple[int, ...]]],
        label: str | None,
        span: tuple[int, int] | None,
        check_markers: bool = True,
    ) -> int: ...
    def bundles_of(self, cell: int) -> list[tuple[range, tuple[int, ...]]]: ...
    def rule(self, rule: int) -> _Description: ...
    def annotation(self, cell: int) -> tuple[str | None, tuple[int, int] | None]: ...
    def count_derivations(self, root: int) -> float: ...
