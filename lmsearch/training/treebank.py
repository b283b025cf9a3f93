"""Binary source trees, laid out as `_fast/training/extraction/fragments.pyx` reads them."""

from array import array
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.lm import Vocabulary
from lmsearch.training.texts import Indices, TextBuilder
from lmsearch.trees.binary import binary_tree
from lmsearch.trees.tree import Tree, outermost_first

NODE_FIELDS = 3  # Its parent, and the start and stop of its words.


class Treebank(NamedTuple):
    vocabulary: Vocabulary
    productions: Indices
    nodes: Indices
    branches: NDArray[np.uint8]


class Layout(NamedTuple):
    """A binary tree's nodes, in preorder."""

    labels: list[str]
    productions: list[str]  # A label and then a word, or the labels of two children.
    nodes: list[int]


def layout_of(tree: Tree, first_node: int = 0, first_word: int = 0) -> Layout:
    leaves = ((tag, start, start + 1) for start, tag in enumerate(tree.tags))
    spans = sorted([*tree.brackets, *leaves], key=outermost_first)
    layout = Layout([label for label, _, _ in spans], [], [0] * (NODE_FIELDS * len(spans)))
    for node, (label, start, stop) in enumerate(spans):
        place = NODE_FIELDS * node
        layout.nodes[place + 1 : place + 3] = first_word + start, first_word + stop
        if stop - start == 1:
            layout.productions.append(f"{label} {tree.words[start]}")
            continue
        left, right = node + 1, node + 2 * (spans[node + 1][2] - start)
        layout.nodes[NODE_FIELDS * left] = layout.nodes[NODE_FIELDS * right] = first_node + node
        layout.productions.append(f"{label} {layout.labels[left]} {layout.labels[right]}")
    return layout


def build_treebank(trees: Iterable[Tree], starts: Sequence[int]) -> Treebank:
    """`starts` has each sentence's position in the source text."""
    between = [0, 0, 1]  # The node of NO_WORD, which is the parent of each root and of itself.
    text, nodes = TextBuilder(), array("I", between)
    for tree, start in zip(trees, starts, strict=True):
        layout = layout_of(binary_tree(tree), len(text), start)
        text.add(layout.productions)
        nodes.extend(layout.nodes + between)
    vocabulary, productions = text.finish()
    branches = np.array([production.count(" ") == 2 for production in vocabulary], np.uint8)
    return Treebank(vocabulary, productions, np.frombuffer(nodes, np.uint32), branches)
