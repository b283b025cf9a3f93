"""Each order's counts of counts, and the discounts that they give."""

import warnings
from dataclasses import dataclass
from typing import Literal

import numpy as np

from lmsearch.errors import DataWarning
from lmsearch.lm.estimation.counting import Counted, adjusted_counts
from lmsearch.lm.estimation.pruning import Pruning
from lmsearch.lm.estimation.spool import Array
from lmsearch.lm.estimation.workspace import Workspace

SmoothingKind = Literal["kneser-ney", "witten-bell"]
Discounts = tuple[float, float, float]

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)
LARGEST_TALLIED = 4


@dataclass(frozen=True)
class OrderSummary:
    """What estimation found at one order.

    Parameters
    ----------
    order : int
        The length of its n-grams.
    ngrams : int
        How many the model keeps.
    seen : int
        How many there were before pruning.
    discounts : tuple of float or None
        Kneser-Ney's, for counts of 1, 2, and 3 or more.
    """

    order: int
    ngrams: int
    seen: int
    discounts: Discounts | None

    def __str__(self) -> str:
        line = f"{self.order}-grams: {self.ngrams:>13,}"
        if self.ngrams != self.seen:
            line += f" of {self.seen:,}"
        if self.discounts:
            line += "  D1={:.6g} D2={:.6g} D3+={:.6g}".format(*self.discounts)
        return line


@dataclass(frozen=True)
class CountsOfCounts:
    """Of one order's n-grams: how many are kept, and how many have each small count."""

    kept: int
    adjusted: list[int]
    raw: list[int]


def tally(level: Counted, pruning: Pruning, space: Workspace) -> CountsOfCounts:
    def tally_some(start: int) -> list[int]:
        ngrams = level.ngrams.read(start, start + space.chunk_rows)
        kept = int(np.count_nonzero(pruning.keeps(ngrams)))
        return [kept, *_small_counts(adjusted_counts(ngrams)), *_small_counts(ngrams["count"])]

    totals = np.zeros(1 + 2 * LARGEST_TALLIED, np.int64)
    for some in space.map(tally_some, range(0, len(level.ngrams), space.chunk_rows)):
        totals += some
    kept, *counts = totals.tolist()
    return CountsOfCounts(kept, counts[:LARGEST_TALLIED], counts[LARGEST_TALLIED:])


def kneser_ney_discounts(counts_of_counts: list[int], what: str) -> Discounts:
    """Chen and Goodman's (1998) estimates, from how many n-grams were counted 1 to 4 times."""
    once, twice, thrice, four_times = counts_of_counts
    if once and twice and thrice:
        y = once / (once + 2 * twice)
        found = (
            1 - 2 * y * twice / once,
            2 - 3 * y * thrice / twice,
            3 - 4 * y * four_times / thrice,
        )
        if min(found) > 0:
            return found
    warnings.warn(
        f"the text is too small or too repetitive to estimate discounts for {what}, "
        f"so they fall back to {', '.join(f'{discount:g}' for discount in FALLBACK_DISCOUNTS)}",
        DataWarning,
        stacklevel=2,
    )
    return FALLBACK_DISCOUNTS


def _small_counts(counts: Array) -> list[int]:
    counts = np.ascontiguousarray(counts)
    return [int(np.count_nonzero(counts == n)) for n in range(1, LARGEST_TALLIED + 1)]
