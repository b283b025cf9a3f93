from .beams import Beams
from .graph import Graph
from .state import Scorer
from .store import Store

class Space:
    scorer: Scorer
    beams: Beams
    def __init__(
        self, graph: Graph, store: Store, weights: dict[str, float], count_markers: bool
    ) -> None: ...
    def hypotheses(self, cell: int) -> range: ...
    def finish(self, root: int) -> int | None: ...
