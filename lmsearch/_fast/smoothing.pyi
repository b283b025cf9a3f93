import numpy as np
from numpy.typing import NDArray

def interpolate(
    sizes: NDArray[np.uint32],
    counts: NDArray[np.uint64],
    kept: NDArray[np.bool_],
    lower: NDArray[np.float32],
    discounts: tuple[float, float, float],
    bonus: float,
) -> tuple[NDArray[np.float32], NDArray[np.float32]]: ...
def take_places(words: NDArray[np.uint32], next_places: NDArray[np.int64]) -> NDArray[np.int64]: ...
