"""Which n-grams a model keeps."""

from collections.abc import Sequence

import numpy as np

from lmsearch._fast.lm import FIRST_PLAIN_WORD, Vocabulary
from lmsearch._util.checks import at_least
from lmsearch.errors import InputError
from lmsearch.lm.estimation.spool import Array
from lmsearch.lm.estimation.word_choice import Mask, WordChoice


class Pruning:
    """Checks its options at once. Call `choose_words` when the unigrams have been counted."""

    def __init__(self, order: int, thresholds: Sequence[int], words: WordChoice) -> None:
        given = [at_least(0, threshold, "a pruning threshold") for threshold in thresholds] or [0]
        if len(given) > order or given != sorted(given):
            raise InputError(
                f"pruning takes at most one threshold for each of the {order} orders, and they "
                f"cannot decrease, unlike {given}"
            )
        self._thresholds = given + given[-1:] * (order - len(given))
        self._words = words
        self._limits_words = words.is_limited and not words.maps_unlisted
        self.kept_words: Mask = np.zeros(0, bool)

    def choose_words(self, vocabulary: Vocabulary, unigrams: Array) -> None:
        counts = unigrams["count"]
        if self._words.maps_unlisted:  # The other words have left the text by now.
            kept = (counts > self._thresholds[0]) | self._words.is_required(vocabulary)
            kept[:FIRST_PLAIN_WORD] = True
        else:
            kept = self._words.choose(vocabulary, counts, self._thresholds[0])
        self.kept_words = kept

    def keeps(self, ngrams: Array) -> Mask:
        """The prefix and the suffix of an n-gram that is kept are kept too."""
        words = ngrams["words"]
        if words.shape[1] == 1:
            return self.kept_words.take(words[:, 0])
        kept: Mask = ngrams["count"] > self._thresholds[words.shape[1] - 1]
        return kept & self.kept_words[words].all(axis=1) if self._limits_words else kept
