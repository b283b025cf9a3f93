"""One search's working memory, and who may touch it."""

import threading
import time
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import count

from lmsearch._fast.forest import Graph
from lmsearch._fast.lm import Store
from lmsearch._fast.search import CellSearch, LazyBeams, Ranker, Space, read_out
from lmsearch._util.checks import stacklevel_of_caller
from lmsearch.errors import DataWarning, InputError
from lmsearch.forest.conventions import Conventions
from lmsearch.forest.derivation import Derivation
from lmsearch.lm.model import LanguageModel
from lmsearch.search.beam_views import BeamViews
from lmsearch.search.features import Feature, Features
from lmsearch.search.weight_lookup import WeightLookup


class Session:
    """Lets one call at a time into a space, whose arrays move as they grow."""

    def __init__(
        self,
        graph: Graph,
        lm: LanguageModel,
        store: Store,
        weights: WeightLookup,
        features: Iterable[Feature],
        conventions: Conventions,
        *,
        minimize: bool,
        recombine: bool,
    ) -> None:
        started = time.perf_counter()
        self.graph, self.lm, self.weights = graph, lm, weights
        if mismatch := conventions.mismatch(self.weights):
            warnings.warn(mismatch, DataWarning, stacklevel=stacklevel_of_caller())
        stateful = Features(features, graph, self.weights, conventions.features(0, 0, 0, 0)) or None
        self.space = Space(graph, store, self.weights, stateful, conventions, minimize, recombine)
        self.seconds = time.perf_counter() - started
        self.lazy_beams = LazyBeams()
        self._fingerprint = store.fingerprint
        self._lock = threading.RLock()
        self._busy = False
        self._searches: dict[object, CellSearch] = {}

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
        ranker = Ranker(self.space, self.lazy_beams, unique)
        for rank in count():
            with self.turn():
                found = ranker.find(hypothesis, rank)
                if found is None:
                    return
                derivation = Derivation(*read_out(ranker, found))
            yield derivation
