from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from .store import Store

def encode(store: Store, sentences: Iterable[str]) -> NDArray[np.uint32]: ...
def score_ids(store: Store, ids: NDArray[np.uint32]) -> NDArray[np.float32]: ...
