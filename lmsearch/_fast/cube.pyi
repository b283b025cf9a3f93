from .cell_search import CellSearch
from .space import Space

class CubeSearch(CellSearch):
    def __init__(self, space: Space, beam: int | None, score_on_push: bool) -> None: ...
