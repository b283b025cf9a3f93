"""A backoff model as plain arrays: what readers produce and what stores are built from."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.lm import EXTENDS_LEFT, EXTENDS_RIGHT, Store, Vocabulary
from lmsearch.lm.scratch import Scratch

Floats = NDArray[np.float32]
Indices = NDArray[np.uint32]
Flags = NDArray[np.uint8]

ABSENT = 0xFFFFFFFF  # The handle of an n-gram that a store lacks.


@dataclass(frozen=True)
class Level:
    """The n-grams of one length. Unigrams are in the order of the vocabulary."""

    first: Indices
    suffix: Indices  # The n-gram less its first word, as a position in the level below.
    prefix: Indices  # The n-gram less its last word, likewise.
    prob: Floats
    backoff: Floats

    def __len__(self) -> int:
        return len(self.first)

    @staticmethod
    def blank(count: int, scratch: Scratch) -> "Level":
        dtypes = (np.uint32, np.uint32, np.uint32, np.float32, np.float32)
        return Level(*(scratch.zeros(count, dtype) for dtype in dtypes))


@dataclass(frozen=True)
class Ngrams:
    """Every n-gram's prefix and suffix is among them too."""

    vocabulary: Vocabulary
    levels: list[Level]
    lower_rests: list[Floats] | None = None  # For each level below the top, if they are known.
    scratch: Scratch = field(default_factory=Scratch)  # For all that is worked out from them.

    @property
    def order(self) -> int:
        return len(self.levels)

    def extends(self) -> list[Flags]:
        """The two bits of each n-gram that state minimization needs."""
        flags = [np.zeros(len(self.levels[-1]), np.uint8)]
        for level, above in zip(self.levels[-2::-1], self.levels[:0:-1], strict=True):
            left = np.zeros(len(level), np.uint8)
            left[above.suffix] = EXTENDS_LEFT
            right = level.backoff != 0
            right[above.prefix] = True
            # A backoff that a longer n-gram holds is reached only through its suffixes.
            right[above.suffix[flags[0] & EXTENDS_RIGHT != 0]] = True
            flags.insert(0, left | right * np.uint8(EXTENDS_RIGHT))
        return flags

    def last_words(self) -> Iterator[Indices]:
        """For each level, each n-gram's last word."""
        words = self.levels[0].first
        yield words
        for level in self.levels[1:]:
            words = words[level.suffix]
            yield words

    def scores_under(self, store: Store) -> Iterator[Floats]:
        """For each level, another model's score of each n-gram's last word given the others."""
        numbers = self.vocabulary.numbers_in(store.vocabulary)
        entries = store.lookup(1, np.zeros_like(numbers), numbers)
        scores = entries["prob"].copy()
        yield scores
        for length, level in enumerate(self.levels[1:], 2):
            backed_off = entries["backoff"][level.prefix] + scores[level.suffix]
            entries = store.lookup(length, entries["handle"][level.suffix], numbers[level.first])
            scores = np.where(entries["handle"] == ABSENT, backed_off, entries["prob"])
            yield scores
