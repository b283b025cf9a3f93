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
    """A tree of n words as sequences. Labels are those of `binarize`, with `@` for none."""

    words: Sequence[str]
    tags: Sequence[str]
    distances: Sequence[float]
    """For each of the n - 1 split points between words. The largest splits the sentence first."""
    labels: Sequence[str]
    """For each split point, that of the node that splits there."""
    word_labels: Sequence[str]
    """For each word, that of the node over it alone."""


def to_distances(tree: Tree) -> Distances:
    """A split point's distance is the height of its node in the binarised tree."""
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
    """Any real distances give a tree. Only their order matters, and ties split from the left."""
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
