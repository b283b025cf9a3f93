"""One search's working memory, and who may touch it."""

import threading
import time
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from itertools import count

from lmsearch._fast.cell_search import CellSearch
from lmsearch._fast.graph import Graph
from lmsearch._fast.open_search import OpenSearch
from lmsearch._fast.ranking import Ranker
from lmsearch._fast.readout import read_out
from lmsearch._fast.space import Space
from lmsearch.checks import finite_by_name
from lmsearch.errors import DataWarning, InputError
from lmsearch.forest.conventions import Conventions
from lmsearch.forest.derivation import Derivation
from lmsearch.lm.model import LanguageModel
from lmsearch.search.beams import Beams
from lmsearch.search.cell_seam import CellStrategy
from lmsearch.search.features import Feature, Features
from lmsearch.search.python_search import PythonSearch
from lmsearch.search.strategies import Compiled

AnyCellStrategy = Compiled | CellStrategy


class Session:
    """Lets one call at a time into a space, whose arrays move as they grow."""

    def __init__(
        self,
        graph: Graph,
        lm: LanguageModel,
        weights: Mapping[str, float],
        features: Iterable[Feature],
        conventions: Conventions,
        *,
        minimize: bool,
        recombine: bool,
    ) -> None:
        check_model(lm)
        started = time.perf_counter()
        self.graph, self.lm, self.weights = graph, lm, finite_by_name(weights, "weight")
        if mismatch := conventions.mismatch(self.weights):
            warnings.warn(mismatch, DataWarning, stacklevel=3)
        stateful = Features(features, graph, self.weights, conventions.features(0, 0, 0, 0)) or None
        self.space = Space(
            graph, lm._store, self.weights, stateful, conventions, minimize, recombine
        )
        self.seconds = time.perf_counter() - started
        self._lock = threading.RLock()
        self._busy = False
        self._searches: dict[object, CellSearch] = {}

    @cached_property
    def beams(self) -> Beams:
        return Beams(self.graph, self.space, self.lm._store.fingerprint)

    def start(self, search: AnyCellStrategy) -> CellSearch:
        """A strategy at work here. It keeps its scratch from one cell to the next."""
        if isinstance(search, Compiled):
            if search._kind not in self._searches:
                self._searches[search._kind] = search._start(self.space)
            self._searches[search._kind].set_beam(search.beam)
            return self._searches[search._kind]
        if isinstance(search, type) or not callable(getattr(search, "fill", None)):
            raise TypeError(
                "expected a cell strategy, such as ls.Incremental(beam=100) or an object with a "
                f"`fill` method, not {search!r}"
            )
        if id(search) not in self._searches:  # The search holds the object, so the id stays its.
            fill_cell = PythonSearch(search, self.beams)
            self._searches[id(search)] = OpenSearch(self.space, None, fill_cell)
        return self._searches[id(search)]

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


def check_model(lm: object) -> None:
    if not isinstance(lm, LanguageModel):
        raise TypeError(f"expected a model from ls.load or ls.LanguageModel, not {lm!r}")
