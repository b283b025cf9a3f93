from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

def lay_out(
    suffixes: NDArray[np.uint32],
    firsts: NDArray[np.uint32],
    extends: NDArray[np.uint8],
    columns: Sequence[NDArray[np.float32]],
) -> tuple[NDArray[np.uint32], int, NDArray[np.uint32]]: ...
