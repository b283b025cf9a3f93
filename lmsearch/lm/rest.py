"""Rest costs: what a fragment's first words are charged while their context is unknown."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

import numpy as np

from lmsearch._fast.lm import SENTENCE_END, SENTENCE_START, Store
from lmsearch.errors import InputError
from lmsearch.lm.ngrams import Flags, Floats, Ngrams

RestKind = Literal["plain", "lower", "pessimistic", "upper"]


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


def values_of(ngrams: Ngrams, rest: RestKind) -> list[Values]:
    if rest == "pessimistic":
        folded = _fold_backoffs(ngrams)
        pairs = zip(folded.extends(), folded.levels, strict=True)
        return [Values(extends, level.prob, None, None) for extends, level in pairs]
    remaining = iter(_rests(ngrams, rest))
    return [
        Values(extends, level.prob, None, None)
        if level is ngrams.levels[-1]
        else Values(extends, level.prob, level.backoff, next(remaining, None))
        for level, extends in zip(ngrams.levels, ngrams.extends(), strict=True)
    ]


def start_score(ngrams: Ngrams, rest: RestKind) -> float:
    """No n-gram scores `<s>`, so a pessimistic store must charge its backoff apart."""
    return float(ngrams.levels[0].backoff[SENTENCE_START]) if rest == "pessimistic" else 0.0


def lower_rests(ngrams: Ngrams, lower: Store) -> Floats:
    """The score of each n-gram as long as a lower-order model's order, under that model."""
    return next(islice(ngrams.scores_under(lower), lower.order - 1, None))


def _rests(ngrams: Ngrams, rest: RestKind) -> list[Floats]:
    if rest == "upper":
        return _best_extensions(ngrams)
    if rest == "plain" or ngrams.order == 1:
        return []
    if ngrams.lower_rests is None:
        raise InputError(
            f"lower-order rest costs need one model for each order below {ngrams.order}, in "
            "order: name them with --lower or lower=, or estimate the model with --rest lower"
        )
    return ngrams.lower_rests


def _best_extensions(ngrams: Ngrams) -> list[Floats]:
    best = [ngrams.levels[-1].prob]
    for level, above in zip(ngrams.levels[-2::-1], ngrams.levels[:0:-1], strict=True):
        best.insert(0, ngrams.scratch.copy(level.prob))
        for part in ngrams.scratch.slices(len(above)):
            np.maximum.at(best[0], above.suffix[part], best[1][part])
    return best[:-1]


def _fold_backoffs(ngrams: Ngrams) -> Ngrams:
    """Each n-gram pays all the backoffs that it could incur, and refunds those of its context."""
    levels, scratch = [], ngrams.scratch
    owed_below = np.zeros(1)  # By the empty n-gram.
    for level, last_words in zip(ngrams.levels, ngrams.last_words(), strict=True):
        owed, prob, zeros = (scratch.zeros(len(level), dtype) for dtype in ("f8", "f4", "f4"))
        for part in scratch.slices(len(level)):
            owed[part] = level.backoff[part] + owed_below[level.suffix[part]]
            owed[part][last_words[part] == SENTENCE_END] = 0
            prob[part] = level.prob[part] + owed[part] - owed_below[level.prefix[part]]
        levels.append(replace(level, prob=prob, backoff=zeros))
        owed_below = owed
    return replace(ngrams, levels=levels)
