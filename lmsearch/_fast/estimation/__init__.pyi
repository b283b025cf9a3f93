from collections.abc import Iterable, Iterator
from typing import final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self, disjoint_base

from lmsearch._fast.lm import Vocabulary

@disjoint_base
class CorpusWords:
    def __new__(cls, skip_markers: bool) -> Self: ...
    def number(self, sentences: tuple[str, ...]) -> tuple[NDArray[np.uint32], int]: ...
    def vocabulary(self) -> Vocabulary: ...

EXTRA_COLUMNS: int

def sort_windows(tokens: NDArray[np.uint32], order: int) -> NDArray[np.uint32]: ...

@final
class WindowMerger:
    def __new__(cls, runs: Iterable[Iterator[NDArray[np.uint32]]], order: int) -> Self: ...
    def take(self, most: int) -> NDArray[np.uint32]: ...

def counted_dtype(length: int) -> np.dtype[np.void]: ...

@final
class NgramCounter:
    def __new__(cls, order: int, vocabulary_size: int) -> Self: ...
    def scan(
        self, windows: NDArray[np.uint32]
    ) -> list[tuple[NDArray[np.void], NDArray[np.uint32]]]: ...

def interpolate(
    sizes: NDArray[np.uint32],
    counts: NDArray[np.uint64],
    kept: NDArray[np.bool_],
    lower: NDArray[np.float32],
    discounts: tuple[float, float, float],
    bonus: float,
) -> tuple[NDArray[np.float32], NDArray[np.float32]]: ...
def take_places(words: NDArray[np.uint32], next_places: NDArray[np.int64]) -> NDArray[np.int64]: ...
