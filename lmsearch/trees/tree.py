"""The tree type."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import starmap, zip_longest
from operator import add
from typing import NamedTuple

from lmsearch._fast.core import Lines
from lmsearch._util.tokens import escape_brackets, words_of
from lmsearch.errors import InputError
from lmsearch.trees.syntax import plain, scan_trees

_LABEL = re.compile(r"[^()\s]*")


class Bracket(NamedTuple):
    """A constituent over `words[start:stop]`. A word's tag is not one.

    Parameters
    ----------
    label : str
        Its category.
    start, stop : int
        Positions of words.
    """

    label: str
    start: int
    stop: int


# Trees repeat few brackets, and sharing them spares the garbage collector most of its work.
_shared_bracket = lru_cache(1 << 16)(Bracket)


@dataclass(frozen=True, init=False, repr=False)
class Tree:
    """Words, their tags, and the brackets over them, parents before their children.

    It is flat, so nothing done with it recurses. It prints as one line of Penn brackets.

    Parameters
    ----------
    words : iterable of str
        At least one.
    tags : iterable of str
        One for each word.
    brackets : iterable of tuple
        Each is `(label, start, stop)`. None may cross another.
    """

    words: tuple[str, ...]
    tags: tuple[str, ...]
    brackets: tuple[Bracket, ...]

    def __init__(
        self, words: Iterable[str], tags: Iterable[str], brackets: Iterable[tuple[str, int, int]]
    ) -> None:
        """Of brackets over the same words, the first is outermost. Other order does not matter."""
        nested = sorted((Bracket(*bracket) for bracket in brackets), key=outermost_first)
        vars(self).update(words=words_of(words), tags=words_of(tags), brackets=tuple(nested))
        _check(self)

    @classmethod
    def parse(cls, text: str) -> "Tree":
        """Reads one tree.

        Parameters
        ----------
        text : str
            Penn brackets.

        Returns
        -------
        Tree
            As it is written.
        """
        found = list(scan_trees(Lines([text.encode()], "the tree")))
        if len(found) != 1:
            raise InputError(f"expected one tree, not {len(found)}")
        return assemble(*found[0][1:])

    @property
    def label(self) -> str:
        """That of the root, which for a lone word is its tag."""
        return self.brackets[0].label if self.brackets else self.tags[0]

    @property
    def children(self) -> list["Tree"]:
        """The root's children. A lone word has none."""
        children, start, first = [], 0, 1
        while self.brackets and start < len(self.words):
            last, stop = first, start + 1
            while last < len(self.brackets) and self.brackets[last].start < stop:
                last, stop = last + 1, max(stop, self.brackets[last].stop)
            inner = ((label, a - start, b - start) for label, a, b in self.brackets[first:last])
            children.append(assemble(self.words[start:stop], self.tags[start:stop], inner))
            start, first = stop, last
        return children

    def __str__(self) -> str:
        words = escape_brackets(" ".join(self.words)).split(" ")
        pieces = [f"({tag} {word})" for tag, word in zip(self.tags, words, strict=True)]
        opening = [""] * len(pieces)
        for label, start, stop in self.brackets:
            opening[start] += f"({label} "
            pieces[stop - 1] += ")"
        return " ".join(map(add, opening, pieces))

    def __repr__(self) -> str:
        return f"Tree.parse({str(self)!r})"


def assemble(
    words: Iterable[str], tags: Iterable[str], brackets: Iterable[Sequence[str | int]]
) -> Tree:
    """A tree from parts that are known to fit, with the brackets already in order."""
    tree = Tree.__new__(Tree)
    nested = tuple(starmap(_shared_bracket, brackets))
    vars(tree).update(words=tuple(words), tags=tuple(tags), brackets=nested)
    return tree


def outermost_first(bracket: tuple[str, int, int]) -> tuple[int, int]:
    return bracket[1], -bracket[2]


def first_difference(
    words: Sequence[str], others: Sequence[str], names: tuple[str, str]
) -> str | None:
    """Where two sentences part, for a message. A bracket equals its escape."""
    for number, pair in enumerate(zip_longest(words, others, fillvalue=""), 1):
        if pair[0] != pair[1] and plain(pair[0]) != plain(pair[1]):
            one, other = (repr(word) if word else "missing" for word in pair)
            return f"word {number} is {one} in {names[0]} but {other} in {names[1]}"
    return None


def check_labels(labels: Iterable[str]) -> None:
    for label in labels:
        if not _LABEL.fullmatch(label):
            raise InputError(f"the label {label!r} holds a bracket or white space")


def _check(tree: Tree) -> None:
    size = len(tree.words)
    if not size or len(tree.tags) != size:
        raise InputError(f"a tree needs words and a tag for each, not {size} and {len(tree.tags)}")
    check_labels({*tree.tags, *(bracket.label for bracket in tree.brackets)})
    if (tree.brackets[0][1:] if tree.brackets else (0, 1)) != (0, size):
        raise InputError("a tree needs a bracket over all its words")
    stops = [size]
    for bracket in tree.brackets:
        while len(stops) > 1 and stops[-1] <= bracket.start:
            stops.pop()
        if not bracket.start < bracket.stop <= stops[-1]:
            raise InputError(f"{bracket} is empty or crosses another bracket")
        stops.append(bracket.stop)
