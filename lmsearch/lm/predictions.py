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
    """How one word of a sentence got its score, which is `prob + sum(backoffs)`.

    Parameters
    ----------
    word : str
        As it was given.
    score : float
        Its log10 probability.
    prob : float
        That of the n-gram that matched.
    length : int
        Of that n-gram.
    backoffs : tuple of float
        Those charged, from the longest context down.
    unknown : bool
        Whether the model lacks the word.
    """

    word: str
    score: float
    prob: float
    length: int
    backoffs: tuple[float, ...]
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
