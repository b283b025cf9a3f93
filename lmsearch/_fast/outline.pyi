from .graph import Graph
from .rules import RuleTable

class Outline:
    graph: Graph
    shared: RuleTable | None
    root: int
    def __init__(self, graph: Graph, root: int, shared: RuleTable | None = None) -> None: ...
