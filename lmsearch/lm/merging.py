"""Approximates a mixture by one backoff model (Stolcke, 2002)."""

from collections.abc import Sequence

import numpy as np

from lmsearch._fast.lm import LOG_ZERO, SENTENCE_START, UNKNOWN, Store, Vocabulary
from lmsearch.lm.listing import list_ngrams
from lmsearch.lm.ngrams import Indices, Level, Ngrams
from lmsearch.lm.predictions import Scores

HALF = np.uint64(32)
ROUNDING = 1e-6  # Probability mass below this is lost in single precision.


def merge(stores: Sequence[Store], weights: Sequence[float], vocabulary: Vocabulary) -> Ngrams:
    """Lists every model's n-grams with their exact probabilities, and renormalises by backoffs."""
    ngrams = _union([list_ngrams(store) for store in stores], vocabulary)
    probs = [np.zeros(len(level)) for level in ngrams.levels]
    last_words = list(ngrams.last_words())
    for store, weight in zip(stores, weights, strict=True):
        knows = vocabulary.numbers_in(store.vocabulary) != UNKNOWN
        knows[UNKNOWN] = True
        for total, words, scores in zip(probs, last_words, ngrams.scores_under(store), strict=True):
            total += weight * knows[words] * 10 ** scores.astype(np.float64)
    for level, total, words in zip(ngrams.levels, probs, last_words, strict=True):
        level.prob[:] = np.minimum(0, _log(total))
        total[words == SENTENCE_START] = 0  # It is never predicted.
    for length in range(1, ngrams.order):
        contexts, level = ngrams.levels[length - 1 : length + 1]
        left = 1 - np.bincount(level.prefix, probs[length], len(contexts))
        left_below = 1 - np.bincount(level.prefix, probs[length - 1][level.suffix], len(contexts))
        usable = left_below > ROUNDING
        contexts.backoff[usable] = _log(left[usable] / left_below[usable])
    return ngrams


def _log(probs: Scores) -> Scores:
    return np.log10(np.maximum(probs, 10**LOG_ZERO))


def _union(models: list[Ngrams], vocabulary: Vocabulary) -> Ngrams:
    """The n-grams of any model, with zeros for values."""
    numbers = [model.vocabulary.numbers_in(vocabulary) for model in models]
    words = np.arange(len(vocabulary), dtype=np.uint32)
    levels = [_blank_level(words, np.zeros_like(words), np.zeros_like(words))]
    positions = dict(enumerate(numbers))  # Of each model's n-grams in the last level.
    for index in range(1, max(model.order for model in models)):
        own = {m: model.levels[index] for m, model in enumerate(models) if index < model.order}
        keys = [
            positions[m][level.suffix].astype(np.uint64) << HALF | numbers[m][level.first]
            for m, level in own.items()
        ]
        distinct, places = np.unique(np.concatenate(keys), return_inverse=True)
        prefixes = np.empty(len(distinct), np.uint32)
        prefixes[places] = np.concatenate([positions[m][level.prefix] for m, level in own.items()])
        firsts, suffixes = distinct.astype(np.uint32), (distinct >> HALF).astype(np.uint32)
        levels.append(_blank_level(firsts, suffixes, prefixes))
        ends = np.cumsum([len(some) for some in keys])
        positions = dict(zip(own, np.split(places.astype(np.uint32), ends[:-1]), strict=True))
    return Ngrams(vocabulary, levels)


def _blank_level(first: Indices, suffix: Indices, prefix: Indices) -> Level:
    return Level(first, suffix, prefix, *np.zeros((2, len(first)), np.float32))
