from collections.abc import Iterable, Sequence
from typing import TypeAlias, final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self

_Numbers: TypeAlias = NDArray[np.int64]

@final
class Passage:
    def __new__(cls, sentences: tuple[str, ...], most_words: int) -> Self: ...
    @property
    def lengths(self) -> _Numbers: ...
    def spellings(self) -> list[str]: ...
    def matrix(self, chosen: _Numbers) -> tuple[_Numbers, _Numbers]: ...

@final
class TreePrinter:
    def __new__(
        cls,
        passage: Passage,
        chains: Iterable[Sequence[str]],
        wrapper: Sequence[str],
        tags: Iterable[str],
    ) -> Self: ...
    def lines(
        self, chosen: _Numbers, starts: _Numbers, stops: _Numbers, labels: _Numbers, tags: _Numbers
    ) -> list[str]: ...

def split_spans(distances: NDArray[np.float64], lengths: _Numbers) -> tuple[_Numbers, _Numbers]: ...
