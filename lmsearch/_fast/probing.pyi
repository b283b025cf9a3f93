from collections.abc import Iterable

from lmsearch.lm.probing import ProbingTable

from .store import Store
from .vocabulary import Vocabulary

class ProbingStore(Store):
    tables: tuple[ProbingTable, ...]
    def __init__(self, vocabulary: Vocabulary, tables: Iterable[ProbingTable]) -> None: ...
