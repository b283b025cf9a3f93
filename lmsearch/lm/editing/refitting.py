"""Gives the n-grams that survive pruning the values that keep the model closest to what it was.

An n-gram now also serves the contexts whose longer n-grams were dropped. The values that minimize
the relative entropy are those likeliest to have generated the old model's marginals.
"""

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.lm import SENTENCE_START
from lmsearch.lm.editing.marginals import Marginals, chances_of, totals
from lmsearch.lm.editing.normalising import ROUNDING, set_values
from lmsearch.lm.ngrams import Ngrams
from lmsearch.lm.predictions import Scores

ROUNDS = 12
PRIOR = 1e-9  # Of the old values, which decide where the marginals say nothing.
TINY = 1e-200


def refit(ngrams: Ngrams, marginals: Marginals) -> None:
    """Replaces the values in place. Afterwards the probabilities after every context sum to 1."""
    probs: list[Scores] = []
    for index, old in enumerate(chances_of(ngrams)):
        level, context_count = ngrams.levels[index], len(marginals.contexts[index])
        can_back_off = np.zeros(1, bool)
        if index:
            listed_below = totals(level.prefix, probs[-1][level.suffix], context_count)
            can_back_off = 1 - listed_below > ROUNDING
        probs.append(_fit_level(ngrams, marginals, index, old, can_back_off))
    start = ngrams.levels[0].prob[SENTENCE_START]  # Toolkits differ on it, and nothing uses it.
    set_values(ngrams, probs)
    ngrams.levels[0].prob[SENTENCE_START] = start


def _backing_off(ngrams: Ngrams, marginals: Marginals, index: int) -> Scores:
    """For each context of a level, how often it is followed by a word that it does not list."""
    contexts = marginals.contexts[index]
    listed = totals(ngrams.levels[index].prefix, marginals.ngrams[index], len(contexts))
    return np.maximum(contexts - listed, 0)


def _fit_level(
    ngrams: Ngrams, marginals: Marginals, index: int, old: Scores, can_back_off: NDArray[np.bool_]
) -> Scores:
    """Each probability is the times that it was chosen over the times that it could have been.

    A longer context that backs off has ruled out its own words, and so counts for the others by
    the inverse of their total probability. That depends on the answer, hence the rounds.
    """
    level, seen = ngrams.levels[index], marginals.contexts[index]
    is_top = index + 1 == ngrams.order
    chosen, direct, prior = marginals.ngrams[index], seen, PRIOR * seen + TINY
    unlisted = np.maximum(1 - totals(level.prefix, old, len(seen)), PRIOR)
    passed_on = (_backing_off(ngrams, marginals, index) + prior * unlisted) * can_back_off
    if not is_top:
        above, arriving = ngrams.levels[index + 1], _backing_off(ngrams, marginals, index + 1)
        chosen = chosen - totals(above.suffix, marginals.ngrams[index + 1], len(level))
        direct = direct - totals(level.suffix, marginals.contexts[index + 1], len(seen))
    chosen = np.maximum(chosen, 0) + prior[level.prefix] * old
    probs, tries, ruled_out = old, direct, np.zeros(len(level))
    for _ in range(1 if is_top else ROUNDS):
        if not is_top:
            left = 1 - totals(above.prefix, probs[above.suffix], len(level))
            weights = np.where(left > ROUNDING, arriving / np.maximum(left, ROUNDING), 0)
            tries = direct + totals(level.suffix, weights, len(seen))
            ruled_out = totals(above.suffix, weights[above.prefix], len(level))
        probs = chosen / (np.maximum(tries[level.prefix] - ruled_out, 0) + prior[level.prefix])
        total = totals(level.prefix, probs, len(seen)) + passed_on / (np.maximum(tries, 0) + prior)
        probs /= np.maximum(total, TINY)[level.prefix]
    return probs
