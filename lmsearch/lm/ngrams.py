"""A backoff model as plain arrays: what readers produce and what stores are built from."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.lm import EXTENDS_RIGHT, Store, Vocabulary, mark_extended
from lmsearch.lm.scratch import Scratch

Floats = NDArray[np.float32]
Indices = NDArray[np.uint32]
Flags = NDArray[np.uint8]

ABSENT = 0xFFFFFFFF  # The handle of an n-gram that a store lacks.
SCORED = np.dtype([("handle", "u4"), ("backoff", "f4"), ("score", "f4")])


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
        flags = [self.scratch.zeros(len(level), np.uint8) for level in self.levels]
        for index in reversed(range(self.order - 1)):
            level, above = self.levels[index : index + 2]
            own, longer = flags[index : index + 2]
            for part in self.scratch.slices(len(level)):
                own[part] = (level.backoff[part] != 0) * np.uint8(EXTENDS_RIGHT)
            mark_extended(own, above.suffix, above.prefix, longer)
            self.scratch.rest()
        return flags

    def last_words(self) -> Iterator[Indices]:
        """For each level, each n-gram's last word."""
        words = self.levels[0].first
        yield words
        for level in self.levels[1:]:
            below, words = words, self.scratch.zeros(len(level), np.uint32)
            for part in self.scratch.slices(len(level)):
                words[part] = below[level.suffix[part]]
            yield words

    def scores_under(self, store: Store) -> Iterator[Floats]:
        """For each level, another model's score of each n-gram's last word given the others."""
        numbers = self.vocabulary.numbers_in(store.vocabulary)
        below = np.zeros(1, SCORED)  # The empty n-gram.
        for length, level in enumerate(self.levels, 1):
            scored = self.scratch.zeros(len(level), SCORED)
            for part in self.scratch.slices(len(level)):
                suffixes, own = below[level.suffix[part]], scored[part]
                entries = store.lookup(length, suffixes["handle"], numbers[level.first[part]])
                backed_off = below["backoff"][level.prefix[part]] + suffixes["score"]
                own["score"] = np.where(entries["handle"] == ABSENT, backed_off, entries["prob"])
                own["handle"], own["backoff"] = entries["handle"], entries["backoff"]
            yield self.scratch.copy(scored["score"])
            below = scored
