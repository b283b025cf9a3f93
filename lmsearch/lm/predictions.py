"""What a model says about single words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.lm import SENTENCE_START
from lmsearch._util.checks import at_least

Scores = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class WordScore:
    """How one word of a sentence got its score, which is `prob + sum(backoffs)`."""

    word: str
    score: float
    prob: float
    """The log10 probability of the longest stored n-gram that ends with the word."""
    length: int
    """The words in that n-gram."""
    backoffs: tuple[float, ...]
    """Those of the stored contexts that were too long to match, longest first."""
    unknown: bool


def best_words(vocabulary: Sequence[str], scores: Scores, k: int) -> list[tuple[str, float]]:
    """The `k` best, with ties in the order of the vocabulary. `<s>` is never among them."""
    k = min(at_least(0, k, "k"), len(scores) - 1)
    if not k:
        return []
    words = np.flatnonzero(scores >= np.partition(scores, -k)[-k])
    words = words[words != SENTENCE_START]
    words = words[np.argsort(-scores[words], kind="stable")[:k]]
    return [(vocabulary[word], float(scores[word])) for word in words.tolist()]
