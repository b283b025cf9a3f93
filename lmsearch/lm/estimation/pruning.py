"""Which n-grams a model keeps."""

import os
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.core import split_words
from lmsearch._fast.lm import FIRST_PLAIN_WORD, Vocabulary
from lmsearch._util.checks import at_least
from lmsearch._util.files import StrPath, read_lines
from lmsearch._util.tokens import checked_word
from lmsearch.errors import InputError
from lmsearch.lm.estimation.spool import Array

Mask = NDArray[np.bool_]


class Pruning:
    """Checks its options at once. Call `choose_words` when the unigrams have been counted."""

    def __init__(
        self,
        order: int,
        thresholds: Sequence[int],
        vocabulary: StrPath | Iterable[str] | None,
        max_words: int | None,
    ) -> None:
        given = [at_least(0, threshold, "a pruning threshold") for threshold in thresholds] or [0]
        if len(given) > order or given != sorted(given):
            raise InputError(
                f"pruning takes at most one threshold for each of the {order} orders, and they "
                f"cannot decrease, unlike {given}"
            )
        self._thresholds = given + given[-1:] * (order - len(given))
        self._allowed = None if vocabulary is None else _read_words(vocabulary)
        self._max_words = None if max_words is None else at_least(1, max_words, "max_words")
        self._limits_words = vocabulary is not None or max_words is not None
        self.kept_words: Mask = np.zeros(0, bool)

    def choose_words(self, vocabulary: Vocabulary, unigrams: Array) -> None:
        counts = unigrams["count"]
        kept = counts > self._thresholds[0]
        if self._allowed is not None:
            kept &= np.array([word in self._allowed for word in vocabulary])
        if self._max_words is not None:
            words = (np.flatnonzero(kept[FIRST_PLAIN_WORD:]) + FIRST_PLAIN_WORD).tolist()
            words.sort(key=lambda word: (-int(counts[word]), vocabulary[word]))
            kept[words[self._max_words :]] = False
        kept[:FIRST_PLAIN_WORD] = True
        self.kept_words = kept

    def keeps(self, ngrams: Array) -> Mask:
        """The prefix and the suffix of an n-gram that is kept are kept too."""
        words = ngrams["words"]
        if words.shape[1] == 1:
            return self.kept_words.take(words[:, 0])
        kept: Mask = ngrams["count"] > self._thresholds[words.shape[1] - 1]
        return kept & self.kept_words[words].all(axis=1) if self._limits_words else kept


def _read_words(vocabulary: StrPath | Iterable[str]) -> set[str]:
    if not isinstance(vocabulary, str | os.PathLike):
        return set(map(checked_word, vocabulary))
    with read_lines(vocabulary) as lines:
        return {word for line in lines for word in split_words(line)}
