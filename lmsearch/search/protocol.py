"""The one protocol that every search follows. A user's class is wrapped in an adapter that does.

The methods are private only to keep them out of the public interface. A subclass supplies them,
and everything else calls them through the functions here.
"""

from abc import ABC, abstractmethod

from lmsearch._fast.search import CellSearch
from lmsearch._util.checks import at_least
from lmsearch.search.result import Result, result_at
from lmsearch.search.session import Session
from lmsearch.search.task import Task


class Search(ABC):
    @abstractmethod
    def _run(self, task: Task) -> Result: ...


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
    return search._run(task)


def start(search: BottomUp, session: Session) -> CellSearch:
    return search._start(session)


def with_beam(search: BottomUp, beam: int) -> BottomUp:
    return search._with_beam(at_least(1, beam, "the beam"))
