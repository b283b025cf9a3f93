"""Rounds a model's values to a few per order, which the trie then stores as short codes.

The codes minimize squared error, with each n-gram weighted by how often the model would use it.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.lm import SENTENCE_END, SENTENCE_START
from lmsearch.lm.ngrams import Floats, Ngrams
from lmsearch.lm.rest import Values
from lmsearch.lm.scratch import Scratch
from lmsearch.lm.stores.palettes import distinct_values

Doubles = NDArray[np.float64]

MIN_BITS, MAX_BITS = 2, 16
ROUNDS = 20
SLICES_PER_CODE = 16
BINS_PER_CODE = 256
MOST_BINS = 1 << 20
EVEN_WEIGHT = 0.5  # Added to weights whose mean is 1: search also asks about unlikely text.


def quantize(ngrams: Ngrams, values: list[Values], bits: int) -> list[Values]:
    """Unigrams stay exact: they are few, and are used most."""
    rounded = values[:1]
    for level, usage in zip(values[1:], _usages(ngrams), strict=True):
        rounder = _Rounder(usage, 2**bits, ngrams.scratch)
        # Zeros must stay: right state drops the words whose backoff is zero.
        backoff = None if level.backoff is None else rounder.round(level.backoff, keep_zeros=True)
        rest = None if level.rest is None else rounder.round(level.rest)
        rounded.append(replace(level, prob=rounder.round(level.prob), backoff=backoff, rest=rest))
        ngrams.scratch.rest()
    return rounded


def _usages(ngrams: Ngrams) -> Iterator[Floats]:
    """For each level above the first, each n-gram's probability by the chain rule."""
    usage = _chance(ngrams.levels[0].prob)
    usage[SENTENCE_START] = usage[SENTENCE_END]
    for level in ngrams.levels[1:]:
        below, usage = usage, ngrams.scratch.zeros(len(level), np.float32)
        for part in ngrams.scratch.slices(len(level)):
            usage[part] = below[level.prefix[part]] * _chance(level.prob[part])
        yield usage


def _chance(scores: Floats) -> Floats:
    """By way of float64, since the last bits of NumPy's float32 powers vary by processor."""
    chances: Floats = (10.0 ** np.fmin(scores, 0, dtype=np.float64)).astype(np.float32)
    return chances


class _Rounder:
    """Rounds the columns of one level."""

    def __init__(self, usage: Floats, codes: int, scratch: Scratch) -> None:
        self._usage, self._codes, self._scratch = usage, codes, scratch
        self._scale = len(usage) / (usage.sum(dtype=np.float64) or 1)

    def round(self, column: Floats, keep_zeros: bool = False) -> Floats:
        if distinct_values(column, self._codes, self._scratch) is not None:
            return column
        centres = _cluster(*self._histogram(column, keep_zeros), self._codes - keep_zeros)
        borders = (centres[:-1] + centres[1:]) / 2
        rounded = self._scratch.zeros(len(column), np.float32)
        for part in self._scratch.slices(len(column)):
            rounded[part] = centres[np.searchsorted(borders, column[part])]
            if keep_zeros:
                rounded[part][column[part] == 0] = 0
        return rounded

    def _histogram(self, column: Floats, skip_zeros: bool) -> tuple[Doubles, Doubles]:
        """The mean and the weight of the values in each narrow bin that has any."""
        bins = min(BINS_PER_CODE * self._codes, MOST_BINS)
        least, span = float(column.min()), float(column.max()) - float(column.min())
        weights, sums = np.zeros((2, bins + 1))
        for part in self._scratch.slices(len(column)):
            values = column[part].astype(np.float64)
            weight = EVEN_WEIGHT + self._scale * self._usage[part]
            if skip_zeros:
                weight[values == 0] = 0
            places = ((values - least) / span * bins).astype(np.intp)
            np.add.at(weights, places, weight)
            np.add.at(sums, places, weight * values)
        used = weights > 0
        return sums[used] / weights[used], weights[used]


def _cluster(points: Doubles, weights: Doubles, most: int) -> Floats:
    """Lloyd's algorithm. It moves borders slowly, so they start near their best places."""
    if len(points) <= most:
        return points.astype(np.float32)
    sizes, sums = (np.append(0, np.cumsum(terms)) for terms in (weights, weights * points))
    borders = _first_borders(points, weights, most)
    for _ in range(ROUNDS):
        cuts = np.unique(np.r_[0, np.searchsorted(points, borders, "right"), len(points)])
        centres = np.diff(sums[cuts]) / np.diff(sizes[cuts])
        borders = (centres[:-1] + centres[1:]) / 2
    return np.asarray(centres, np.float32)


def _first_borders(points: Doubles, weights: Doubles, most: int) -> Doubles:
    """Squared error is least when codes are as dense as the cube root of the values' density."""
    slices = points[np.linspace(0, len(points) - 1, SLICES_PER_CODE * most).astype(np.intp)]
    edges = np.union1d(slices, np.linspace(points[0], points[-1], SLICES_PER_CODE * most))
    masses, _ = np.histogram(points, edges, weights=weights)
    codes_below = np.append(0, np.cumsum(np.cbrt(masses * np.diff(edges) ** 2)))
    shares = np.linspace(0, codes_below[-1], most + 1)[1:-1]
    return np.asarray(np.interp(shares, codes_below, edges))
