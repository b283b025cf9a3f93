from .beams import Beams
from .fragments import _State
from .graph import Graph
from .state import Scorer
from .store import Store

class Space:
    scorer: Scorer
    beams: Beams
    def __init__(
        self,
        graph: Graph,
        store: Store,
        weights: dict[str, float],
        features: object,
        conventions: object,
        minimize: bool,
        recombine: bool,
    ) -> None: ...
    def hypotheses(self, cell: int) -> range: ...
    def describe(self, hypothesis: int) -> tuple[float, _State]: ...
    def finish(self, root: int) -> int | None: ...
