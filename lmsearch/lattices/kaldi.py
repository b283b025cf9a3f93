"""Kaldi's text archives: for each lattice a key, its rows as in OpenFst, and a blank line."""

import re
from collections.abc import Iterator
from itertools import takewhile

from lmsearch._fast.core import Lines, split_words
from lmsearch.lattices.fst import Rows, Symbols, score_of
from lmsearch.lattices.graph import Described

_COSTS = re.compile(r"([^,]+),([^,]+)(?:,[0-9_]*)?")  # The last part lists transition ids.


def is_key(first: str, following: str | None) -> bool:
    """Whether a file's first line, which is one word, is a key and no final state of OpenFst's."""
    fields = split_words(following or "")
    return not first.isdecimal() or (bool(fields) and (fields[0] != first or "," in fields[-1]))


def read_kaldi(lines: Lines, key: str | None, symbols: Symbols) -> Iterator[tuple[str, Described]]:
    """Each lattice after its key, as soon as it ends. `key` is the first, if it has been read."""
    while key or (key := _next_key(lines)):
        rows = Rows(lines, takewhile(str.strip, lines))
        yield key, rows.described(_kind_of(rows), symbols, _features)
        key = None


def _next_key(lines: Lines) -> str | None:
    if lines.peek() is None:
        return None
    key, *others = split_words(next(lines))
    if others:
        raise lines.unexpected("a key alone, since in Kaldi's archives a blank line ends a lattice")
    return key


def _kind_of(rows: Rows) -> str:
    """A compact lattice is an acceptor. The other kind has a transition id before each word."""
    if any(len(fields) == 5 for fields in rows):
        return "transducer"
    arcs = (fields for fields in rows if len(fields) > 2)
    is_costless = all(len(f) == 4 and f[2].isdecimal() and "," not in f[3] for f in arcs)
    return "transducer" if is_costless else "acceptor"


def _features(costs: str | None) -> dict[str, float]:
    found = _COSTS.fullmatch(costs or "0,0")
    if found is None:
        raise ValueError(f"expected Kaldi's graph and acoustic costs, found {str(costs)[:60]!r}")
    graph, acoustic = map(score_of, found.groups())
    return {"LatticeScore": graph + acoustic, "Graph": graph, "Acoustic": acoustic}
