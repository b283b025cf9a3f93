"""Approximates a mixture by one backoff model (Stolcke, 2002)."""

from collections.abc import Sequence

import numpy as np

from lmsearch._fast.lm import UNKNOWN, Store, Vocabulary
from lmsearch.lm.editing.normalising import set_values
from lmsearch.lm.ngrams import Indices, Level, Ngrams
from lmsearch.lm.stores.listing import list_ngrams

HALF = np.uint64(32)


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
    set_values(ngrams, probs)
    return ngrams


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
