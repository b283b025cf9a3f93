"""Works out the backoffs that make a model's probabilities sum to 1."""

import numpy as np

from lmsearch._fast.lm import LOG_ZERO, SENTENCE_START
from lmsearch.lm.ngrams import Ngrams
from lmsearch.lm.predictions import Scores

ROUNDING = 1e-6  # Probability mass below this is lost in single precision.


def set_values(ngrams: Ngrams, probs: list[Scores]) -> None:
    """Gives the n-grams these probabilities, which are not logarithms, and backoffs to match."""
    for level, chances, words in zip(ngrams.levels, probs, ngrams.last_words(), strict=True):
        level.prob[:], level.backoff[:] = np.minimum(0, _log(chances)), 0
        chances[words == SENTENCE_START] = 0  # It is never predicted.
    for length in range(1, ngrams.order):
        contexts, level = ngrams.levels[length - 1 : length + 1]
        left = 1 - np.bincount(level.prefix, probs[length], len(contexts))
        left_below = 1 - np.bincount(level.prefix, probs[length - 1][level.suffix], len(contexts))
        usable = left_below > ROUNDING
        contexts.backoff[usable] = _log(left[usable] / left_below[usable])


def _log(probs: Scores) -> Scores:
    return np.log10(np.maximum(probs, 10**LOG_ZERO))
