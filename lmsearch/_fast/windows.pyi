import numpy as np
from numpy.typing import NDArray

EXTRA_CELLS: int

def sort_windows(tokens: NDArray[np.uint32], order: int) -> NDArray[np.uint32]: ...
