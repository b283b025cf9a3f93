"""The ways to fill a cell. `beam` counts a cell's pops, recombined ones included."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from lmsearch._fast.cell_search import CellSearch
from lmsearch._fast.cube import CubeSearch
from lmsearch._fast.exhaustive import ExhaustiveSearch
from lmsearch._fast.incremental import IncrementalSearch
from lmsearch._fast.space import Space
from lmsearch.checks import at_least
from lmsearch.errors import InputError

DEFAULT_BEAM = 300


@dataclass(frozen=True)
class Incremental:
    """Incremental search: refines groups of hypotheses a boundary word at a time."""

    beam: int | None = DEFAULT_BEAM
    _kind: ClassVar[str] = "incremental"

    def __post_init__(self) -> None:
        _check_beam(self.beam)

    def _start(self, space: Space) -> CellSearch:
        return IncrementalSearch(space, self.beam)


@dataclass(frozen=True)
class CubePruning:
    """Cube pruning. With `score_on="pop"`, its queue is ordered without the model's correction."""

    beam: int | None = DEFAULT_BEAM
    score_on: Literal["push", "pop"] = "push"

    def __post_init__(self) -> None:
        _check_beam(self.beam)
        if self.score_on not in ("push", "pop"):
            raise InputError(f"score_on must be 'push' or 'pop', not {self.score_on!r}")

    @property
    def _kind(self) -> str:
        return self.score_on

    def _start(self, space: Space) -> CellSearch:
        return CubeSearch(space, self.beam, self.score_on == "push")


@dataclass(frozen=True)
class Exhaustive:
    """The exact dynamic program. It has no beam, so it suits only small forests."""

    beam: ClassVar[None] = None
    _kind: ClassVar[str] = "exhaustive"

    def _start(self, space: Space) -> CellSearch:
        return ExhaustiveSearch(space)


Compiled = Incremental | CubePruning | Exhaustive


def _check_beam(beam: int | None) -> None:
    if beam is not None:
        at_least(1, beam, "the beam")
