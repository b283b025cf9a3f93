"""Cuts a treebank's trees down to what a parser predicts and a scorer counts."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, compress

from lmsearch.trees.tree import Bracket, Tree, assemble

EMPTY_ELEMENT = "-NONE-"
WRAPPERS = ("", "ROOT", "TOP")

_FUNCTION_TAGS = re.compile(r"(?<=.)[-=].*")
_HISTORICAL_EMPTY = re.compile(r"0|\*(\w+\*)?(-\w+)?")


def simplify(tree: Tree) -> Tree | None:
    """Drops empty elements and function tags.

    Parameters
    ----------
    tree : Tree
        Any tree.

    Returns
    -------
    Tree or None
        None if no word is left.
    """
    if (pruned := without_empty_elements(tree)) is None:
        return None
    brackets = [(category(label), start, stop) for label, start, stop in pruned.brackets]
    return assemble(pruned.words, pruned.tags, brackets)


def without_empty_elements(tree: Tree) -> Tree | None:
    kept = [tag != EMPTY_ELEMENT for tag in tree.tags]
    if all(kept) or not any(kept):
        return tree if any(kept) else None
    brackets = shrink(tree.brackets, kept)
    return assemble(compress(tree.words, kept), compress(tree.tags, kept), brackets)


def category(label: str) -> str:
    """`NP` for `NP-SBJ=2`."""
    return label if label.startswith("-") else _FUNCTION_TAGS.sub("", label)


def shrink(brackets: Iterable[Bracket], kept: Sequence[bool]) -> list[Bracket]:
    """The brackets once some words are deleted. Those left empty go too."""
    place = [0, *accumulate(map(int, kept))]
    return [Bracket(label, place[a], place[b]) for label, a, b in brackets if place[a] < place[b]]


def wrapper_of(tree: Tree) -> str | None:
    """The label of the bracket that a treebank puts round every tree, if this tree has one."""
    return tree.label if tree.brackets and tree.label in WRAPPERS else None


def constituents(tree: Tree) -> tuple[Bracket, ...]:
    """The brackets within the wrapper."""
    return tree.brackets[wrapper_of(tree) is not None :]


def from_historical(tree: Tree) -> Tree:
    tags = [
        EMPTY_ELEMENT if tag in ("ID", "CODE") or _HISTORICAL_EMPTY.fullmatch(word) else tag
        for word, tag in zip(tree.words, tree.tags, strict=True)
    ]
    words = [
        word if tag == EMPTY_ELEMENT else _without_lemma(word)
        for word, tag in zip(tree.words, tags, strict=True)
    ]
    return assemble(words, tags, tree.brackets)


def _without_lemma(leaf: str) -> str:
    """A word with a hyphen has one in its lemma too, so the middle hyphen parts them."""
    hyphens = [place for place, letter in enumerate(leaf) if letter == "-"]
    return (hyphens and leaf[: hyphens[len(hyphens) // 2]]) or leaf
