"""Binary trees, from which the original can be had back exactly."""

from collections.abc import Iterable, Sequence
from urllib.parse import unquote

from lmsearch.trees.simplifying import category, constituents
from lmsearch.trees.tree import Bracket, Tree, assemble, outermost_first

ROOT_LABEL = "X"  # For a sentence that has only a wrapper round it.
WORD_TAG = "W"  # For every word. Tags would split its counts, which costs BLEU.
EMPTY = "@"  # The label of a node that the original tree lacks.

_QUOTED = str.maketrans({"%": "%25", "+": "%2B", EMPTY: "%40"})


def binarize(tree: Tree) -> Tree:
    """Splits each node into its first child and the rest, which is labelled `@`.

    A unary chain becomes one bracket, labelled like `S+VP`.

    Parameters
    ----------
    tree : Tree
        Any tree.

    Returns
    -------
    Tree
        `unbinarize` gives the original back.
    """
    labels = chains_of(tree.brackets)
    longest = list(range(1, len(tree.words) + 1))  # By start: the widest stop seen so far.
    for start, stop in reversed(list(labels)):  # Children come before their parents.
        rest = longest[start]
        while rest < stop and longest[rest] < stop:
            labels[rest, stop] = EMPTY
            rest = longest[rest]
        longest[start] = stop
    brackets = sorted(((label, *span) for span, label in labels.items()), key=outermost_first)
    return assemble(tree.words, tree.tags, brackets)


def unbinarize(tree: Tree) -> Tree:
    """Undoes `binarize`.

    Parameters
    ----------
    tree : Tree
        With its labels.

    Returns
    -------
    Tree
        A root labelled `@` over several words becomes an unlabelled bracket.
    """
    brackets = [(part, a, b) for label, a, b in tree.brackets for part in split_chain(label)]
    if len(tree.words) > 1 and (not brackets or brackets[0][1:] != (0, len(tree.words))):
        brackets.insert(0, ("", 0, len(tree.words)))
    return assemble(tree.words, tree.tags, brackets)


def chains_of(brackets: Iterable[Bracket]) -> dict[tuple[int, int], str]:
    """Each span's labels as one."""
    chains: dict[tuple[int, int], list[str]] = {}
    for label, start, stop in brackets:
        chains.setdefault((start, stop), []).append(label.translate(_QUOTED))
    return {span: "+".join(chain) for span, chain in chains.items()}


def split_chain(label: str) -> Sequence[str]:
    return () if label == EMPTY else [unquote(part) for part in label.split("+")]


def binary_tree(tree: Tree) -> Tree:
    """Every bracket has two children, which gives many more rules. Doing it twice changes nothing.

    A unary chain keeps its lowest label. A node that is added under an NP is labelled `@NP`.
    """
    labels = {(0, len(tree.words)): ROOT_LABEL}
    labels |= {(start, stop): category(name) for name, start, stop in constituents(tree) if name}
    spans = sorted((("", *span) for span in labels if span[1] - span[0] > 1), key=outermost_first)
    brackets: list[tuple[str, int, int]] = []
    owners: dict[int, str] = {}  # By stop, the label of the latest bracket.
    for _, start, stop in binarize(assemble(tree.words, tree.tags, spans)).brackets:
        owners[stop] = labels.get((start, stop)) or EMPTY + owners[stop].removeprefix(EMPTY)
        brackets.append((owners[stop], start, stop))
    return assemble(tree.words, [WORD_TAG] * len(tree.words), brackets)
