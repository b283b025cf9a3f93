from .graph import Graph
from .lines import Lines

def read_lazy_graph(lines: Lines) -> Graph: ...
