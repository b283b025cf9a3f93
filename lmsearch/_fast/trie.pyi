from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from lmsearch.lm.trie import TrieTable

from .store import Store
from .vocabulary import Vocabulary

def key_multiplier(key_bits: int) -> int: ...

class TrieStore(Store):
    tables: tuple[TrieTable, ...]
    def __init__(self, vocabulary: Vocabulary, tables: Iterable[TrieTable]) -> None: ...
    def unpack(self, length: int) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]: ...
