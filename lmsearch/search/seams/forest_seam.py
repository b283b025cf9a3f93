"""The forest-strategy seam: a search that sees the whole forest, and drives cell strategies."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Protocol

from lmsearch.errors import InputError
from lmsearch.forest.edges import Cell, index_in
from lmsearch.forest.forest import Forest
from lmsearch.search.protocol import Search, start
from lmsearch.search.result import Result, result_at
from lmsearch.search.scoring.models import Models
from lmsearch.search.seams.cell_seam import Hypothesis
from lmsearch.search.seams.python_search import AnyCellStrategy, as_bottom_up
from lmsearch.search.session import Session
from lmsearch.search.task import Task


class Driver:
    """Fills a forest's cells for a forest strategy. A cell that is never filled is pruned.

    Attributes
    ----------
    lm : LanguageModel, MappedModel, mapping or None
        The search's.
    weights : mapping of str to float
        The search's.
    """

    def __init__(self, session: Session) -> None:
        self.lm: Models = session.scoring.lm
        self.weights: Mapping[str, float] = MappingProxyType(session.scoring.weights)
        self._session = session
        self._filled: set[int] = set()
        self._thread: int | None = threading.get_ident()

    def fill(self, cell: Cell, search: AnyCellStrategy) -> None:
        """Searches one cell, once, over whatever its children hold by now.

        Parameters
        ----------
        cell : Cell
            One of the forest.
        search : cell strategy
            Such as `Incremental(100)`.
        """
        index = self._index(cell)
        if index in self._filled:
            raise InputError("this cell has been filled already")
        self._filled.add(index)
        thread, self._thread = self._thread, None  # The cell strategy must not come back here.
        try:
            start(as_bottom_up(search), self._session).fill_cells(index, index + 1)
        finally:
            self._thread = thread

    def hypotheses(self, cell: Cell) -> tuple[Hypothesis, ...]:
        """A cell's beam.

        Parameters
        ----------
        cell : Cell
            One of the forest.

        Returns
        -------
        tuple of Hypothesis
            Best first.
        """
        return self._session.beams.of(self._index(cell))

    def _index(self, cell: Cell) -> int:
        if self._thread != threading.get_ident():
            raise InputError("a driver serves only the call, and the thread, that it was given to")
        return index_in(self._session.graph, cell)


class ForestStrategy(Protocol):
    """Decides which cells to fill, and with what search."""

    def search(self, forest: Forest, driver: Driver, /) -> None:
        """Calls `driver.fill` on children before their parents, and last on the root.

        Parameters
        ----------
        forest : Forest
            The one being searched.
        driver : Driver
            It serves only this call.
        """


@dataclass(frozen=True)
class DrivenSearch(Search):
    """Adapts a forest strategy to the protocol of searches."""

    strategy: ForestStrategy

    def _run(self, task: Task) -> Result:
        root, session = task.contents.root, task.session(task.contents.graph)
        driver = Driver(session)
        with session.turn():
            try:
                self.strategy.search(task.forest, driver)
            finally:
                driver._thread = None
        return result_at(session, root)
