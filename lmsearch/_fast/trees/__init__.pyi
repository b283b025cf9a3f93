import numpy as np
from numpy.typing import NDArray

def split_spans(
    distances: NDArray[np.float64], lengths: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]: ...
