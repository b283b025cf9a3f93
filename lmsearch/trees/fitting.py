"""Checks a source tree against its sentence."""

from collections.abc import Sequence

from lmsearch.errors import InputError
from lmsearch.trees.simplifying import without_empty_elements
from lmsearch.trees.tree import Tree, assemble, first_difference


def fit_tree(given: Tree | str | None, words: Sequence[str]) -> Tree | None:
    """The tree over the sentence's own spellings, or None for no tree or no words."""
    if given is None:
        return None
    if not isinstance(given, Tree | str):
        raise TypeError(f"expected a Tree or its text, not {given!r}")
    tree = without_empty_elements(Tree.parse(given) if isinstance(given, str) else given)
    found = tree.words if tree else ()
    if difference := first_difference(found, words, ("the tree", "the sentence")):
        raise InputError(f"the tree is not this sentence's: {difference}")
    return tree and assemble(words, tree.tags, tree.brackets)
