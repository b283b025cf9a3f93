import numpy as np
from numpy.typing import NDArray

from .vocabulary import Vocabulary

def format_entries(
    vocabulary: Vocabulary,
    words: NDArray[np.uint32],
    probs: NDArray[np.float32],
    backoffs: NDArray[np.float32] | None,
) -> NDArray[np.uint8]: ...
