import numpy as np
from numpy.typing import NDArray

from .vocabulary import Vocabulary

MAX_ORDER: int
EXTENDS_LEFT: int
EXTENDS_RIGHT: int

class Store:
    order: int
    vocabulary: Vocabulary
    start_score: float
    rest: str
    fingerprint: int
    def word_count(self) -> int: ...
    def word_number(self, word: str) -> int: ...
    def lookup(
        self, length: int, suffixes: NDArray[np.uint32], firsts: NDArray[np.uint32]
    ) -> NDArray[np.void]: ...
