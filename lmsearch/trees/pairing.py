"""Pairs each gold tree with a parser's tree of the same sentence."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lmsearch._util.files import StrPath, name_of
from lmsearch.errors import InputError
from lmsearch.trees.files import Dialect, numbered_parses, numbered_trees
from lmsearch.trees.simplifying import simplify
from lmsearch.trees.tree import Tree, first_difference

Trees = StrPath | Iterable[Tree]
Parses = StrPath | Iterable[Tree | None]


class Pair(NamedTuple):
    gold: Tree
    test: Tree | None  # None is a failed parse.
    place: str  # Of the test tree, for a message.


def paired(gold: Trees, test: Parses, dialect: Dialect) -> Iterator[Pair]:
    """Both trees are simplified, and those that are left with no words are passed over."""
    parses = _parses(test)
    upcoming = next(parses, None)
    for gold_place, expected in _gold(gold, dialect):
        if expected is None:
            if upcoming and upcoming[1] is None:  # A parser's answer to an empty sentence.
                upcoming = next(parses, None)
            continue
        if upcoming is None:
            raise InputError(f"{gold_place}: the test trees end before this one")
        place, found = upcoming
        if found and (cause := first_difference(found.words, expected.words, ("it", gold_place))):
            raise InputError(f"{place}: the trees are out of step: {cause}")
        yield Pair(expected, found, place)
        upcoming = next(parses, None)
    if upcoming:
        raise InputError(f"{upcoming[0]}: the gold trees end before this one")


def _gold(trees: Trees, dialect: Dialect) -> Iterator[tuple[str, Tree | None]]:
    if isinstance(trees, str | os.PathLike):
        prefix, numbered = f"{name_of(trees)}, line", numbered_trees(trees, dialect)
    else:
        prefix, numbered = "gold tree", enumerate(trees, 1)
    return ((f"{prefix} {number}", simplify(tree)) for number, tree in numbered)


def _parses(trees: Parses) -> Iterator[tuple[str, Tree | None]]:
    if isinstance(trees, str | os.PathLike):
        prefix, numbered = f"{name_of(trees)}, line", numbered_parses(trees)
    else:
        prefix, numbered = "test tree", enumerate(trees, 1)
    for number, tree in numbered:
        if tree is None:
            yield f"{prefix} {number}", None
        elif simple := simplify(tree):
            yield f"{prefix} {number}", simple
