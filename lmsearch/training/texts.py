"""Sentences as one array of word numbers."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.lm import SPECIAL_WORDS, Vocabulary
from lmsearch._fast.training import NO_WORD
from lmsearch.errors import LimitError

Indices = NDArray[np.uint32]

MAX_POSITIONS = 2**31
_RESERVED = (*SPECIAL_WORDS, " ")  # The last is NO_WORD. The others are words like any other.


class Text(NamedTuple):
    """NO_WORD comes before the first sentence, and after each."""

    vocabulary: Vocabulary
    words: Indices

    def starts(self) -> NDArray[np.intp]:
        """Where each sentence starts, and then the length of `words`."""
        return np.flatnonzero(self.words == NO_WORD) + 1

    def sentences(self, spellings: Iterable[str] | None = None) -> Iterator[list[str]]:
        """Spelled as they were, or with other spellings for the vocabulary."""
        table = np.array(list(self.vocabulary if spellings is None else spellings), object)
        for start, following in pairwise(self.starts().tolist()):
            yield table[self.words[start : following - 1]].tolist()


class TextBuilder:
    def __init__(self) -> None:
        self._numbers = defaultdict(count(len(_RESERVED)).__next__, zip(_RESERVED, count()))
        self._words = array("I", [NO_WORD])

    def __len__(self) -> int:
        """The position that the next word gets."""
        return len(self._words)

    def add(self, words: Iterable[str]) -> None:
        self._words.extend(map(self._numbers.__getitem__, words))
        self._words.append(NO_WORD)
        if len(self._words) > MAX_POSITIONS:
            raise LimitError(f"the bitext is over the limit of {MAX_POSITIONS:,} words or nodes")

    def finish(self) -> Text:
        return Text(Vocabulary.of(self._numbers), np.frombuffer(self._words, np.uint32))
