import numpy as np
from numpy.typing import NDArray

def counted_dtype(length: int) -> np.dtype[np.void]: ...

class NgramCounter:
    def __init__(self, order: int, vocabulary_size: int) -> None: ...
    def scan(
        self, windows: NDArray[np.uint32]
    ) -> list[tuple[NDArray[np.void], NDArray[np.uint32]]]: ...
