"""The ways to fill a cell. `beam` counts a cell's pops, recombined ones included."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from lmsearch._fast.search import CellSearch, CubeSearch, ExhaustiveSearch, IncrementalSearch
from lmsearch.errors import InputError
from lmsearch.search.protocol import BeamSearch, BottomUp
from lmsearch.search.session import Session

DEFAULT_BEAM = 300


@dataclass(frozen=True)
class Incremental(BeamSearch, BottomUp):
    """Incremental search: refines groups of hypotheses a boundary word at a time.

    Parameters
    ----------
    beam : int or None
        The most pops in a cell. None is exact.
    """

    beam: int | None = DEFAULT_BEAM

    def _start(self, session: Session) -> CellSearch:
        return session.cell_search(self.beam, IncrementalSearch)


@dataclass(frozen=True)
class CubePruning(BeamSearch, BottomUp):
    """Cube pruning: takes the best points of each bundle's grid of rules and hypotheses.

    Parameters
    ----------
    beam : int or None
        The most pops in a cell. None is exact.
    score_on : {"push", "pop"}
        With "pop", the queue is ordered without the model's correction.
    """

    beam: int | None = DEFAULT_BEAM
    score_on: Literal["push", "pop"] = "push"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.score_on not in ("push", "pop"):
            raise InputError(f"score_on must be 'push' or 'pop', not {self.score_on!r}")

    def _start(self, session: Session) -> CellSearch:
        return session.cell_search(self.beam, CubeSearch, self.score_on == "push")


@dataclass(frozen=True)
class Exhaustive(BottomUp):
    """The exact dynamic program. It has no beam, so it suits only small forests."""

    beam: ClassVar[None] = None

    def _start(self, session: Session) -> CellSearch:
        return session.cell_search(None, ExhaustiveSearch)

    def _with_beam(self, beam: int) -> BottomUp:
        raise InputError("exhaustive search takes no beam")
