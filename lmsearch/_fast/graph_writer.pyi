import numpy as np
from numpy.typing import NDArray

from .graph import Graph
from .margins import Margins
from .outline import Outline

SPAN_BITS: int

def write_all(outline: Outline) -> Graph: ...
def write_within(
    margins: Margins, margin: float
) -> tuple[Graph, NDArray[np.float64], NDArray[np.int64]]: ...
