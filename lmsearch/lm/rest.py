"""Rest costs: what a fragment's first words are charged while their context is unknown."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from lmsearch._fast.store import Store
from lmsearch.lm.ngrams import Flags, Floats, Ngrams

RestKind = Literal["plain", "lower"]


@dataclass(frozen=True)
class Values:
    """What a store holds for the n-grams of one length."""

    extends: Flags
    prob: Floats
    backoff: Floats | None  # None stands for zeros.
    rest: Floats | None  # None stands for `prob`.

    @property
    def columns(self) -> list[Floats]:
        return [column for column in (self.prob, self.backoff, self.rest) if column is not None]


def values_of(ngrams: Ngrams, rests: Iterable[Floats] = ()) -> list[Values]:
    """The model's own values, with `rests` for the levels below the top if they are given."""
    remaining = iter(rests)
    return [
        Values(extends, level.prob, None, None)
        if level is ngrams.levels[-1]
        else Values(extends, level.prob, level.backoff, next(remaining, None))
        for level, extends in zip(ngrams.levels, ngrams.extends(), strict=True)
    ]


def lower_rests(ngrams: Ngrams, lower: Store) -> Floats:
    """The score of each n-gram as long as a lower-order model's order, under that model."""
    return next(islice(ngrams.scores_under(lower), lower.order - 1, None))
