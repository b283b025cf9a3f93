"""Files of trees."""

from collections.abc import Iterable, Iterator
from typing import Literal, get_args

from lmsearch._util.checks import one_of
from lmsearch._util.files import StrPath, read_lines, write_atomically
from lmsearch.trees.simplifying import from_historical
from lmsearch.trees.syntax import scan_trees
from lmsearch.trees.tree import Tree, assemble

Dialect = Literal["penn", "historical"]


def read_trees(path: StrPath, *, dialect: Dialect = "penn") -> list[Tree]:
    """Reads a file of Penn brackets.

    Parameters
    ----------
    path : path
        One tree a line, or each spread over many.
    dialect : {"penn", "historical"}
        The latter is for the Penn historical corpora and IcePaHC. It cuts the lemmas from words,
        and gives empty elements, ID nodes and CODE nodes the tag `-NONE-`.

    Returns
    -------
    list of Tree
        As they are written.
    """
    one_of(get_args(Dialect), dialect, "the dialect")
    return [tree for _, tree in numbered_trees(path, dialect)]


def numbered_trees(path: StrPath, dialect: Dialect = "penn") -> Iterator[tuple[int, Tree]]:
    """Each tree, after the number of its first line."""
    with read_lines(path) as lines:
        for line, words, tags, brackets in scan_trees(lines):
            tree = assemble(words, tags, brackets)
            yield line, from_historical(tree) if dialect == "historical" else tree


def numbered_parses(path: StrPath) -> Iterator[tuple[int, Tree | None]]:
    """As `numbered_trees`, for a parser's output. A failed parse is None."""
    with read_lines(path) as lines:
        for line, words, tags, brackets in scan_trees(lines, failures=True):
            yield line, assemble(words, tags, brackets) if words else None


def write_trees(path: StrPath, trees: Iterable[Tree]) -> None:
    """Writes one tree a line.

    Parameters
    ----------
    path : path
        A suffix such as `.gz` compresses it.
    trees : iterable of Tree
        Each is written in Penn brackets.
    """
    with write_atomically(path) as stream:
        stream.writelines(f"{tree}\n".encode() for tree in trees)
