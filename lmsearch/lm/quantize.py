"""Rounds a model's values to a few per order, which the trie then stores as short codes."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmsearch.lm.ngrams import Floats
from lmsearch.lm.rest import Values
from lmsearch.lm.scratch import Scratch

MIN_BITS, MAX_BITS = 2, 16
ROUNDS = 20
SLICES_PER_CODE = 16


class _Spread(NamedTuple):
    """A column's distinct values, in order."""

    distinct: Floats
    sizes: NDArray[np.int64]  # How many values lie below each, and then how many there are.
    sums: NDArray[np.float64]  # Likewise, their sum.


def quantize(values: list[Values], bits: int, scratch: Scratch) -> list[Values]:
    """Unigrams stay exact: they are few, and are used most."""

    def rounded(column: Floats | None, keep_zeros: bool = False) -> Any:
        return None if column is None else _round(column, 2**bits, keep_zeros, scratch)

    return values[:1] + [
        replace(
            level,
            prob=rounded(level.prob),
            # Right state drops the words whose backoff is zero.
            backoff=rounded(level.backoff, keep_zeros=True),
            rest=rounded(level.rest),
        )
        for level in values[1:]
    ]


def _round(column: Floats, codes: int, keep_zeros: bool, scratch: Scratch) -> Floats:
    spread = _spread_of(column, keep_zeros, scratch)
    if len(spread.distinct) <= codes - keep_zeros:
        return column
    centres = _cluster(spread, codes - keep_zeros)
    borders = (centres[:-1] + centres[1:]) / 2
    rounded = scratch.zeros(len(column), np.float32)
    for part in scratch.slices(len(column)):
        rounded[part] = centres[np.searchsorted(borders, column[part])]
        if keep_zeros:
            rounded[part][column[part] == 0] = 0
    scratch.rest()
    return rounded


def _spread_of(column: Floats, skip_zeros: bool, scratch: Scratch) -> _Spread:
    ordered = scratch.copy(column)
    ordered.sort()
    sizes, sums = (scratch.zeros(len(column) + 1, dtype) for dtype in (np.int64, np.float64))
    done = 0  # The distinct values so far, which replace the start of `ordered`.
    for part in scratch.slices(len(column)):
        some = ordered[part]
        distinct, counts = np.unique(some[some != 0] if skip_zeros else some, return_counts=True)
        if done and len(distinct) and distinct[0] == ordered[done - 1]:
            done -= 1
            counts[0] += sizes[done + 1] - sizes[done]
        end = done + len(distinct)
        ordered[done:end] = distinct
        sizes[done : end + 1] = np.cumsum(np.append(sizes[done], counts))
        sums[done : end + 1] = np.cumsum(np.append(sums[done], counts * distinct.astype(float)))
        done = end
    return _Spread(ordered[:done], sizes[: done + 1], sums[: done + 1])


def _cluster(spread: _Spread, most: int) -> Floats:
    """Lloyd's algorithm. It moves borders slowly, so they start near their best places."""
    distinct, sizes, sums = spread
    borders = _first_borders(spread, most)
    for _ in range(ROUNDS):
        cuts = np.unique(np.r_[0, _count_below(distinct, borders, "right"), len(distinct)])
        centres: Floats = (np.diff(sums[cuts]) / np.diff(sizes[cuts])).astype(np.float32)
        borders = (centres[:-1] + centres[1:]) / 2
    return centres


def _first_borders(spread: _Spread, most: int) -> NDArray[Any]:
    """Squared error is least when codes are as dense as the cube root of the values' density."""
    distinct, count = spread.distinct, SLICES_PER_CODE * most
    slices = distinct[np.linspace(0, len(distinct) - 1, count).astype(np.intp)]
    edges = np.union1d(slices, np.linspace(distinct[0], distinct[-1], count))
    cuts = np.append(_count_below(distinct, edges[:-1], "left"), len(distinct))
    codes_below = np.append(
        0, np.cumsum(np.cbrt(np.diff(spread.sizes[cuts]) * np.diff(edges) ** 2))
    )
    shares = np.linspace(0, codes_below[-1], most + 1)[1:-1]
    return np.asarray(np.interp(shares, codes_below, edges))


def _count_below(distinct: Floats, limits: NDArray[Any], side: Any) -> NDArray[np.intp]:
    """Given doubles, NumPy would make doubles of all that it searches."""
    found: NDArray[np.intp] = np.searchsorted(distinct, limits.astype(np.float32), side)
    return found
