"""The one protocol that every search follows. A user's class is wrapped in an adapter that does.

The methods are private only to keep them out of the public interface. A subclass supplies them,
and everything else calls them through the functions here.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any

from lmsearch._fast.search import CellSearch
from lmsearch._util.checks import at_least
from lmsearch.search.result import Result, following, holds_strings, is_empty, result_at
from lmsearch.search.session import Session
from lmsearch.search.task import Task

WIDENING = 4  # Of the beam, each time that a search finds too little.
WIDEST_BEAM = 1 << 24  # Beyond it, a search is widened to be exact.
# What widening may add where an exact search can take for ever: with stateful features, which may
# reject every derivation, or with no recombination.
MOST_WIDENING_POPS = 1_000_000


class Search(ABC):
    @abstractmethod
    def _run(self, task: Task) -> Result: ...


@dataclass(frozen=True)
class BeamSearch(Search):
    """One of our own, which can be widened."""

    beam: int | None

    def __post_init__(self) -> None:
        if self.beam is not None:
            at_least(1, self.beam, "the beam")

    def _with_beam(self, beam: int | None) -> Any:
        return replace(self, beam=beam)

    def _widens(self) -> bool:
        """Whether `run` is to widen it."""
        return True


class BottomUp(Search):
    """Fills one cell at a time from its children's beams, so `Chart` can use it too."""

    @abstractmethod
    def _start(self, session: Session) -> CellSearch:
        """This search at work in a session, set to its own beam."""

    @abstractmethod
    def _with_beam(self, beam: int) -> "BottomUp": ...

    def _run(self, task: Task) -> Result:
        root, session = task.contents.root, task.session(task.contents.graph)
        with session.turn():
            self._start(session).fill_below(root)
        return result_at(session, root)


def run(search: Search, task: Task) -> Result:
    """A search of ours runs again, wider, until it holds the strings that the task asks for."""
    result = search._run(task)
    result.search = result.search or as_given(search)
    is_bounded = task.recombine and not task.scoring.features
    most_pops = math.inf if is_bounded else result.stats.pops + MOST_WIDENING_POPS
    while isinstance(search, BeamSearch) and search.beam and search._widens():
        # Pruning always leaves a derivation, though features may then reject it.
        has_none = is_empty(result) and not task.scoring.features
        is_spent = result.exact or has_none or result.stats.pops > most_pops
        if is_spent or holds_strings(result, task.kbest):
            break
        search = search._with_beam(WIDENING * search.beam if search.beam < WIDEST_BEAM else None)
        result = following(result, search._run(task))
        result.search = result.search or search
    return result


def as_given(search: Search) -> Any:
    """A user's own strategy, without its adapter."""
    return getattr(search, "strategy", search)


def start(search: BottomUp, session: Session) -> CellSearch:
    return search._start(session)


def with_beam(search: BottomUp, beam: int) -> BottomUp:
    return search._with_beam(at_least(1, beam, "the beam"))
