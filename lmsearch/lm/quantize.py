"""Rounds a model's values to a few per order, which the trie then stores as short codes."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmsearch.lm.ngrams import Floats
from lmsearch.lm.rest import Values

MIN_BITS, MAX_BITS = 2, 16
ROUNDS = 20
SLICES_PER_CODE = 16


def quantize(values: list[Values], bits: int) -> list[Values]:
    """Unigrams stay exact: they are few, and are used most."""
    return values[:1] + [
        replace(
            level,
            prob=_cluster(level.prob, 2**bits),
            backoff=None if level.backoff is None else _cluster_nonzero(level.backoff, 2**bits),
            rest=None if level.rest is None else _cluster(level.rest, 2**bits),
        )
        for level in values[1:]
    ]


def _cluster_nonzero(backoffs: Floats, most: int) -> Floats:
    """Zeros must stay: right state drops the words whose backoff is zero."""
    rounded = np.zeros_like(backoffs)
    rounded[backoffs != 0] = _cluster(backoffs[backoffs != 0], most - 1)
    return rounded


def _cluster(column: Floats, most: int) -> Floats:
    """Lloyd's algorithm. It moves borders slowly, so they start near their best places."""
    distinct, counts = np.unique(column, return_counts=True)
    if len(distinct) <= most:
        return column
    sizes = np.append(0, np.cumsum(counts))
    sums = np.append(0, np.cumsum(counts * distinct.astype(np.float64)))
    borders = _first_borders(distinct, counts, most)
    for _ in range(ROUNDS):
        cuts = np.unique(np.r_[0, np.searchsorted(distinct, borders, "right"), len(distinct)])
        centres = (np.diff(sums[cuts]) / np.diff(sizes[cuts])).astype(np.float32)
        borders = (centres[:-1] + centres[1:]) / 2
    rounded: Floats = centres[np.searchsorted(borders, column)]
    return rounded


def _first_borders(distinct: Floats, counts: NDArray[np.intp], most: int) -> NDArray[Any]:
    """Squared error is least when codes are as dense as the cube root of the values' density."""
    slices = distinct[np.linspace(0, len(distinct) - 1, SLICES_PER_CODE * most).astype(np.intp)]
    edges = np.union1d(slices, np.linspace(distinct[0], distinct[-1], SLICES_PER_CODE * most))
    masses, _ = np.histogram(distinct, edges, weights=counts)
    codes_below = np.append(0, np.cumsum(np.cbrt(masses * np.diff(edges) ** 2)))
    shares = np.linspace(0, codes_below[-1], most + 1)[1:-1]
    return np.asarray(np.interp(shares, codes_below, edges))
