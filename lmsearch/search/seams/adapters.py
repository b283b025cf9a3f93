"""Takes any search that a user may pass, and gives one that follows the protocol."""

from typing import cast

from lmsearch.search.protocol import Search
from lmsearch.search.seams.cell_seam import CellStrategy
from lmsearch.search.seams.forest_seam import DrivenSearch, ForestStrategy
from lmsearch.search.seams.python_search import as_bottom_up

Strategy = Search | CellStrategy | ForestStrategy


def as_search(search: Strategy) -> Search:
    if isinstance(search, Search):
        return search
    if callable(getattr(search, "search", None)) and not isinstance(search, type):
        return DrivenSearch(cast(ForestStrategy, search))
    return as_bottom_up(cast(CellStrategy, search))
