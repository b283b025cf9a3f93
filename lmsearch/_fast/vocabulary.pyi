from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

SPECIAL_WORDS: tuple[str, str, str]
UNKNOWN: int
SENTENCE_START: int
SENTENCE_END: int
FIRST_PLAIN_WORD: int

class Vocabulary:
    spellings: NDArray[np.uint8]
    starts: NDArray[np.uint32]
    slots: NDArray[np.uint32]
    def __init__(
        self, spellings: NDArray[np.uint8], starts: NDArray[np.uint32], slots: NDArray[np.uint32]
    ) -> None: ...
    @staticmethod
    def of(spellings: Iterable[str]) -> Vocabulary: ...
    def __iter__(self) -> Iterator[str]: ...
    def __len__(self) -> int: ...
    def __getitem__(self, word: int) -> str: ...
    def find(self, spelling: str) -> int | None: ...
    def numbers_in(self, other: Vocabulary) -> NDArray[np.uint32]: ...
