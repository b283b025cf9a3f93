"""Trees as syntactic distances: Algorithms 1 and 2 of Shen et al. (2018), without recursion."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lmsearch._fast.trees import split_spans
from lmsearch.errors import InputError
from lmsearch.trees.binary import EMPTY, binarize, unbinarize
from lmsearch.trees.tree import Tree


@dataclass(frozen=True)
class Distances:
    """A tree of n words as sequences. Labels are those of `binarize`, with `@` for none.

    Parameters
    ----------
    words, tags : sequence of str
        n of each.
    distances : sequence of float
        One for each of the n - 1 split points.
    labels : sequence of str
        That of each split point's node.
    word_labels : sequence of str
        That of any bracket over each word alone.
    """

    words: Sequence[str]
    tags: Sequence[str]
    distances: Sequence[float]
    labels: Sequence[str]
    word_labels: Sequence[str]


def to_distances(tree: Tree) -> Distances:
    """Turns a tree into sequences.

    Parameters
    ----------
    tree : Tree
        Any tree.

    Returns
    -------
    Distances
        A split point's distance is the height of its node in the binarised tree.
    """
    size = len(tree.words)
    heights, labels, word_labels = [0] * (size - 1), [EMPTY] * (size - 1), [EMPTY] * size
    tallest = [(start + 1, 0) for start in range(size)]  # By start: a stop and a height.
    for label, start, stop in reversed(binarize(tree).brackets):
        if stop == start + 1:
            word_labels[start] = label
            continue
        middle, left_height = tallest[start]
        heights[middle - 1] = 1 + max(left_height, tallest[middle][1])
        labels[middle - 1] = label
        tallest[start] = stop, heights[middle - 1]
    return Distances(tree.words, tree.tags, tuple(heights), tuple(labels), tuple(word_labels))


def from_distances(parts: Distances) -> Tree:
    """Builds a tree, by splitting at the largest distance first.

    Parameters
    ----------
    parts : Distances
        Any real distances will do. Only their order matters, and ties split from the left.

    Returns
    -------
    Tree
        Without the nodes that `binarize` adds.
    """
    size, heights = len(parts.words), np.array([parts.distances], np.float64)
    if heights.shape != (1, size - 1) or (len(parts.labels), len(parts.word_labels)) != (
        size - 1,
        size,
    ):
        raise InputError("n words need n word labels, and n - 1 distances and labels")
    if np.isnan(heights).any():
        raise InputError("a distance is NaN")
    [starts], [stops] = split_spans(heights, np.array([size], np.int64))
    brackets = [*zip(parts.labels, starts.tolist(), stops.tolist(), strict=True)]
    brackets += [(label, start, start + 1) for start, label in enumerate(parts.word_labels)]
    return unbinarize(Tree(parts.words, parts.tags, brackets))
