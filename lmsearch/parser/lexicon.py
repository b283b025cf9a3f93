"""The words, characters, tags and labels that a parser knows."""

import html
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lmsearch._util.caching import cached_property
from lmsearch.trees.binary import EMPTY, chains_of, split_chain
from lmsearch.trees.simplifying import constituents, wrapper_of
from lmsearch.trees.syntax import plain
from lmsearch.trees.tree import Tree

PADDING, UNKNOWN, START, END = range(4)
RESERVED = 4  # The numbers above, which come before those of words, characters and tags.
MIN_CHARACTER_COUNT = 3

_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def spelling(word: str) -> str:
    """The word as the network sees it, free of the escapes and quotes that corpora differ in."""
    if word.isalnum():
        return word
    text = html.unescape(plain(word)) if word.endswith(";") or "&" in word else plain(word)
    return text.translate(_QUOTES).replace("``", '"').replace("''", '"').strip() or word


@dataclass(frozen=True)
class Lexicon:
    words: list[str]  # In lower case.
    characters: list[str]
    tags: list[str]
    labels: list[str]  # Unary chains, after the empty label.
    wrapper: str | None

    @classmethod
    def of(cls, trees: Sequence[Tree], min_count: int, more_words: Iterable[str] = ()) -> "Lexicon":
        spellings = [spelling(word) for tree in trees for word in tree.words]
        labels = {label for tree in trees for label in chains_of(constituents(tree)).values()}
        return cls(
            sorted({*_common(map(str.lower, spellings), min_count), *more_words}),
            _common("".join(spellings), min(min_count, MIN_CHARACTER_COUNT)),
            sorted({tag for tree in trees for tag in tree.tags}),
            [EMPTY, *sorted(labels)],
            Counter(map(wrapper_of, trees)).most_common(1)[0][0],
        )

    @cached_property
    def chains(self) -> list[Sequence[str]]:
        """Each label's brackets, outermost first."""
        return list(map(split_chain, self.labels))

    @cached_property
    def word_numbers(self) -> dict[str, int]:
        return _numbers(self.words, RESERVED)

    @cached_property
    def numbers_by_code(self) -> NDArray[np.int64]:
        """Of the characters. The last stands for every higher code point."""
        codes = list(map(ord, self.characters))
        numbers = np.full(max(codes, default=0) + 2, UNKNOWN, np.int64)
        numbers[codes] = RESERVED + np.arange(len(codes))
        return numbers

    @cached_property
    def tag_numbers(self) -> dict[str, int]:
        return _numbers(self.tags, RESERVED)

    @cached_property
    def label_numbers(self) -> dict[str, int]:
        return _numbers(self.labels, 0)


def _common(items: Iterable[str], min_count: int) -> list[str]:
    return sorted(item for item, count in Counter(items).items() if count >= min_count)


def _numbers(items: list[str], first: int) -> dict[str, int]:
    return {item: number for number, item in enumerate(items, first)}
