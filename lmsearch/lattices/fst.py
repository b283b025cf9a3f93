"""OpenFst's text format."""

import math
from collections.abc import Mapping

from lmsearch._fast.core import Lines, split_words
from lmsearch._util.files import StrPath, read_lines
from lmsearch.errors import FormatError
from lmsearch.lattices.graph import Arc, Described, check_size

NO_WORDS = ("<eps>", "<epsilon>", "<s>", "</s>")
ARC_FIELDS = {"acceptor": 3, "transducer": 4}  # Before the cost.
FINAL = "final"


def read_symbols(path: StrPath) -> dict[str, str]:
    """The names, by id."""
    names = {}
    with read_lines(path) as lines:
        for fields in filter(None, map(split_words, lines)):
            if len(fields) != 2 or not fields[1].isdecimal():
                raise lines.unexpected("a symbol and its id")
            names[fields[1]] = fields[0]
    return names


def read_fst(lines: Lines, kind: str | None, symbols: Mapping[str, str] | None) -> Described:
    """A transducer's words are its output labels."""
    rows = []
    for fields in filter(None, map(split_words, lines)):
        if len(fields) > 5 or not all(map(str.isdecimal, fields[: 1 + (len(fields) > 2)])):
            raise lines.unexpected("'from to label [cost]' or 'state [cost]'")
        rows.append((lines.number, fields))
        check_size(len(rows))
    width = ARC_FIELDS[kind or _kind_of({len(fields) for _, fields in rows}, lines.path)]
    labels = {fields[width - 1] for _, fields in rows if len(fields) >= width}
    names = dict(symbols or {}) if all(map(str.isdecimal, labels)) else None
    empty = {*NO_WORDS, *([symbols.get("0")] if symbols else ["0"] * (names is not None))}
    arcs = []
    for number, fields in rows:
        try:
            arcs.append(_arc(fields, width, names, empty))
        except ValueError as error:
            raise FormatError(lines.path, number, str(error)) from None
    possible = [arc for arc in arcs if arc.features["LatticeScore"] > -math.inf]
    return Described(possible, rows[0][1][0] if rows else 0, FINAL)


def _kind_of(widths: set[int], path: str) -> str:
    if 4 in widths and not widths & {3, 5}:
        cause = "four fields could be an acceptor's or a transducer's; name the lattice format"
        cause += " with --lattice-format or format="
        raise FormatError(path, None, cause)
    return "transducer" if 5 in widths else "acceptor"


def _arc(
    fields: list[str], width: int, names: dict[str, str] | None, empty: set[str | None]
) -> Arc:
    if len(fields) <= 2:
        return Arc(fields[0], FINAL, None, _features(fields[1:]))
    if len(fields) - width not in (0, 1):
        raise ValueError(f"an arc of this kind has {width} fields, or {width + 1} with a cost")
    word = fields[width - 1]
    if names and word not in names:
        raise ValueError(f"the symbol table has no id {word}")
    word = names[word] if names else word
    return Arc(fields[0], fields[1], None if word in empty else word, _features(fields[width:]))


def _features(costs: list[str]) -> dict[str, float]:
    try:
        cost = float(*costs)
    except ValueError:
        cost = math.nan
    if not cost > -math.inf:
        raise ValueError(f"expected a cost, found {costs[0][:60]!r}")
    return {"LatticeScore": 0.0 - cost}
