from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

SPECIAL_WORDS: tuple[str, str, str]

class Vocabulary:
    spellings: NDArray[np.uint8]
    starts: NDArray[np.uint32]
    slots: NDArray[np.uint32]
    def __init__(
        self, spellings: NDArray[np.uint8], starts: NDArray[np.uint32], slots: NDArray[np.uint32]
    ) -> None: ...
    @staticmethod
    def of(spellings: Iterable[str]) -> Vocabulary: ...
    def __len__(self) -> int: ...
    def __getitem__(self, word: int) -> str: ...
    def numbers_in(self, other: Vocabulary) -> NDArray[np.uint32]: ...
