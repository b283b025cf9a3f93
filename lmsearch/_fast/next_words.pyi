import numpy as np
from numpy.typing import NDArray

from .store import Store

def score_next(
    store: Store, context: tuple[int, ...], word: int
) -> tuple[float, int, tuple[float, ...], tuple[int, ...]]: ...
def score_all_next(store: Store, context: tuple[int, ...]) -> NDArray[np.float64]: ...
