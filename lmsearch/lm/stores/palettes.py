"""Numbers the distinct values of a column, if that saves space. Backoffs repeat a great deal."""

from dataclasses import dataclass

import numpy as np

from lmsearch.lm.ngrams import Floats, Indices
from lmsearch.lm.scratch import Scratch

FLOAT_BITS = 32
MOST_CODE_BITS = 20


@dataclass(frozen=True)
class Coded:
    """A column, of which None stands for zeros."""

    column: Floats | None
    palette: Floats | None  # Sorted, and padded to a power of two. None leaves the floats be.

    @property
    def width(self) -> int:
        return FLOAT_BITS if self.palette is None else _bits_for(self.palette)

    def codes(self, part: slice) -> Indices:
        if self.column is None:
            return np.zeros(part.stop - part.start, np.uint32)
        if self.palette is None:
            return self.column[part].view(np.uint32)
        return np.searchsorted(self.palette, self.column[part]).astype(np.uint32)


def coded(column: Floats | None, scratch: Scratch) -> Coded:
    if column is None or not len(column):
        return Coded(None, np.zeros(1, np.float32))
    widths = [
        w for w in range(MOST_CODE_BITS + 1) if FLOAT_BITS << w < (FLOAT_BITS - w) * len(column)
    ]
    distinct = distinct_values(column, 2 ** widths[-1], scratch) if widths else None
    if distinct is None:
        return Coded(column, None)
    return Coded(column, np.pad(distinct, (0, 2 ** _bits_for(distinct) - len(distinct)), "edge"))


def distinct_values(column: Floats, most: int, scratch: Scratch) -> Floats | None:
    """In order, or None if there are more than `most`."""
    distinct = column[:0]
    for part in scratch.slices(len(column)):
        distinct = np.union1d(distinct, column[part])
        if len(distinct) > most:
            return None
    return distinct


def _bits_for(palette: Floats) -> int:
    return (len(palette) - 1).bit_length()
