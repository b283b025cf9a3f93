"""One search's working memory, and who may touch it."""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count

from lmsearch._fast.cell_search import CellSearch
from lmsearch._fast.graph import Graph
from lmsearch._fast.ranking import Ranker
from lmsearch._fast.readout import read_out
from lmsearch._fast.space import Space
from lmsearch.checks import finite_by_name
from lmsearch.errors import InputError
from lmsearch.forest.derivation import Derivation
from lmsearch.lm.model import LanguageModel
from lmsearch.search.strategies import Incremental, Strategy


class Session:
    """Lets one call at a time into a space, whose arrays move as they grow."""

    def __init__(
        self, graph: Graph, lm: LanguageModel, weights: Mapping[str, float], count_markers: bool
    ) -> None:
        if not isinstance(lm, LanguageModel):
            raise TypeError(f"expected a model from ls.load, not {lm!r}")
        started = time.perf_counter()
        self.space = Space(graph, lm._store, finite_by_name(weights, "weight"), count_markers)
        self.seconds = time.perf_counter() - started
        self._lock = threading.RLock()
        self._busy = False

    def start(self, search: Strategy | None) -> CellSearch:
        if search is not None and not isinstance(search, Strategy):
            raise TypeError(f"expected a search such as ls.Incremental(beam=100), not {search!r}")
        return (search or Incremental())._start(self.space)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Other threads wait, and the time counts as search time."""
        with self._lock:
            if self._busy:
                raise InputError("a search cannot be used from inside one of its own calls")
            started = time.perf_counter()
            try:
                self._busy = True
                yield
            finally:
                self._busy = False
                self.seconds += time.perf_counter() - started

    def derivations(self, hypothesis: int, unique: bool) -> Iterator[Derivation]:
        ranker = Ranker(self.space, unique)
        for rank in count():
            with self.turn():
                found = ranker.find(hypothesis, rank)
                if found is None:
                    return
                derivation = Derivation(*read_out(ranker, found))
            yield derivation
