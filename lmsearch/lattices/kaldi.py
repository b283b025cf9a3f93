"""Kaldi's text archives: for each lattice a key, its rows as in OpenFst, and a blank line."""

import re
from collections.abc import Iterator
from itertools import takewhile

from lmsearch._fast.core import Lines, split_words
from lmsearch.errors import FormatError
from lmsearch.lattices.fst import Rows, Symbols, score_of
from lmsearch.lattices.graph import Described

_FST_MAGIC = b"\xd6\xfd\xb2\x7e"
_COSTS = re.compile(r"([^,]+),([^,]+)(?:,[0-9_]*)?")  # The last part lists transition ids.


def refuse_binary(start: bytes, name: str) -> None:
    if start.startswith(_FST_MAGIC):
        raise FormatError(name, None, "this is OpenFst's binary format; convert it with `fstprint`")
    if re.match(rb"\S+ (\0B|%s)" % _FST_MAGIC, start):
        command = "`lattice-copy ark:IN ark,t:OUT`"
        raise FormatError(name, None, f"this is a binary Kaldi archive; convert it with {command}")


def is_key(first: str, rows: Rows, is_ended: bool, lines: Lines) -> bool:
    """Whether a file's first line, which is one word, is a key and no final state of OpenFst's.

    `rows` follow it, up to a blank line if `is_ended`. Kaldi ends every lattice with one.
    """
    costs = [fields[-1] for fields in rows if len(fields) in (2, 4, 5)]
    if not first.isdecimal() or any(map(_COSTS.fullmatch, costs)):
        return True
    following = split_words(lines.peek() or "")
    if start := next(iter(rows), following):
        has_plain_costs = not all(map(str.isdecimal, costs))
        if start[0] == first and not (costs or is_ended):
            cause = f"{first} may be Kaldi's key or OpenFst's final state; name the lattice format"
            raise FormatError(lines.path, 1, f"{cause} with --lattice-format or format=")
        return start[0] != first or (is_ended and len(following) < 2 and not has_plain_costs)
    return False


def read_kaldi(lines: Lines, symbols: Symbols) -> Iterator[tuple[str, Described]]:
    """Each lattice after its key, as soon as it ends."""
    while key := _next_key(lines):
        yield key, described_by(Rows(lines, takewhile(str.strip, lines)), symbols)


def described_by(rows: Rows, symbols: Symbols) -> Described:
    return rows.described(_kind_of(rows), symbols, _features)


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
