"""Bonuses for phrases as an n-gram model, which *guides* a search. No result has its score.

As a model, its state is carried and its bonuses are estimated like any other's.
"""

from collections.abc import Mapping

import numpy as np

from lmsearch._fast.lm import MAX_ORDER, SPECIAL_WORDS, UNKNOWN, Vocabulary
from lmsearch.automata.conditions import Words
from lmsearch.lm.model import LanguageModel, model_of
from lmsearch.lm.ngrams import Level, Ngrams
from lmsearch.lm.stores.building import StoreOptions, build_store

GUIDE = " guide"  # Each one's name starts so, which no file of weights can hold.
GUIDE_WEIGHT = 2.0**-20  # Beams are as wide as the models' weights, and it must not widen them.


def can_guide(phrase: Words) -> bool:
    return len(phrase) <= MAX_ORDER and not any(word in phrase for word in SPECIAL_WORDS)


def guide_of(bonuses: Mapping[Words, float], other_words: float = 0.0) -> LanguageModel:
    """An n-gram's score is the sum over the phrases that end it."""
    by_ngram = {(SPECIAL_WORDS[UNKNOWN],): other_words, **bonuses}
    vocabulary = Vocabulary.of(word for phrase in bonuses for word in phrase)
    numbers = {word: number for number, word in enumerate(vocabulary)}
    below: dict[Words, int] = {(): 0}  # The last level's n-grams.
    levels, scores = [], np.zeros(1)
    for length in range(1, max(map(len, by_ngram)) + 1):
        parts = (p[n : n + length] for p in bonuses for n in range(len(p) - length + 1))
        ngrams = list(dict.fromkeys(parts)) if length > 1 else [(word,) for word in vocabulary]
        columns = [(numbers[words[0]], below[words[1:]], below[words[:-1]]) for words in ngrams]
        first, suffix, prefix = np.array(columns, np.uint32).T.copy()
        scores = scores[suffix] + [by_ngram.get(words, 0) / GUIDE_WEIGHT for words in ngrams]
        prob = scores.clip(-1e30, 1e30).astype(np.float32)
        levels.append(Level(first, suffix, prefix, prob, np.zeros_like(prob)))
        below = {words: number for number, words in enumerate(ngrams)}
    return model_of(build_store(Ngrams(vocabulary, levels), StoreOptions()))
