from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

class WindowMerger:
    def __init__(self, runs: Iterable[Iterator[NDArray[np.uint32]]], order: int) -> None: ...
    def take(self, most: int) -> NDArray[np.uint32]: ...
