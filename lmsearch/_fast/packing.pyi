from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

def pack_rows(columns: Sequence[tuple[NDArray[np.uint32], int]]) -> NDArray[np.uint8]: ...
def pack_pointers(numbers: NDArray[np.uint32]) -> tuple[NDArray[np.uint32], NDArray[np.uint8]]: ...
