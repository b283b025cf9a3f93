"""One search's working memory, and who may touch it."""

import os
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import count

from lmsearch._fast.forest import PIECE_LABEL, Graph
from lmsearch._fast.search import CellSearch, LazyBeams, Ranker, Reader, Space
from lmsearch._util.caching import cached_property
from lmsearch.errors import InputError
from lmsearch.forest.derivation import Derivation
from lmsearch.forest.pieces import spliced
from lmsearch.search.scoring.models import Scoring
from lmsearch.search.seams.beam_views import BeamViews


class Session:
    """Lets one call at a time into a space, whose arrays move as they grow."""

    def __init__(self, graph: Graph, scoring: Scoring, *, minimize: bool, recombine: bool) -> None:
        started = time.perf_counter()
        self.graph, self.scoring = graph, scoring
        store = scoring.open_store()
        self.space = Space(graph, store, scoring, scoring.start_features(), minimize, recombine)
        self.seconds = time.perf_counter() - started
        self.lazy_beams = LazyBeams()
        self.source: object = None  # That of its forest.
        self.index_count = 0  # The length of its forest's array of scores, if it has one.
        self.earlier_names: list[str] = []  # Scored by the search that made its forest.
        self._fingerprint = store.fingerprint
        # By process, since a fork copies a lock but not the thread that would release it.
        self._locks: dict[int, AbstractContextManager[object]] = {}
        self._busy_in: int | None = None
        self._searches: dict[object, CellSearch] = {}

    @property
    def scored_names(self) -> list[str]:
        """All that its stateful features have given values for."""
        return self.space.features.values.names if self.space.features else self.earlier_names

    @cached_property
    def beams(self) -> BeamViews:
        return BeamViews(self.graph, self.space, self._fingerprint)

    def cell_search(
        self, beam: int | None, make: Callable[..., CellSearch], *options: Hashable
    ) -> CellSearch:
        """`make(space, *options)`, made once so that it keeps its scratch from cell to cell."""
        search = self._searches.get((make, options))
        if search is None:
            search = self._searches[make, options] = make(self.space, *options)
        search.set_beam(beam)
        return search

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Other threads wait, and the time counts as search time."""
        process = os.getpid()
        with self._locks.setdefault(process, threading.RLock()):
            if self._busy_in == process:
                raise InputError("a search cannot be used from inside one of its own calls")
            started = time.perf_counter()
            try:
                self._busy_in = process
                self.scoring.check_files()
                yield
                self.scoring.check_files()
            finally:
                self._busy_in = None
                self.seconds += time.perf_counter() - started

    def derivations(self, hypothesis: int, unique: bool) -> Iterator[Derivation]:
        ranker = Ranker(self.space, self.lazy_beams, unique)
        reader = Reader(ranker)
        for rank in count():
            with self.turn():
                found = ranker.find(hypothesis, rank)
                if found is None:
                    return
                words, score, features, steps, rules, indices = reader.read(found)
            if self.graph.has_label(PIECE_LABEL):
                steps, rules = spliced(steps, rules)
            yield Derivation(words, score, features, steps, rules, indices)

    def has_strings(self, hypothesis: int, count: int) -> bool:
        if count == 1:
            return True
        with self.turn():
            return Ranker(self.space, self.lazy_beams, True).find(hypothesis, count - 1) is not None


def refuse_neural(scoring: Scoring) -> None:
    """Only the default and left-to-right search are followed by a pass with the neural models."""
    for name in scoring.neural:
        raise InputError(
            f"the neural model {name} needs each word's whole prefix, which a bottom-up search "
            "does not know; use ls.decode with the default search or ls.LeftToRight"
        )
