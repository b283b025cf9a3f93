"""OpenFst's text format, and k2's, which has scores for costs and -1 on its final arcs."""

import math
import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping

from lmsearch._fast.core import Lines, split_words
from lmsearch._util.files import StrPath, read_lines
from lmsearch._util.tokens import MARKER_WORDS
from lmsearch.errors import FormatError
from lmsearch.lattices.graph import Arc, Described, check_size

NO_WORDS = ("<eps>", "<epsilon>", *MARKER_WORDS)
ARC_FIELDS = {"acceptor": 3, "transducer": 4}  # Before the cost.
FINAL = "final"
K2_FINAL = "-1"

Symbols = Mapping[str, str] | None
"""Words by id. An empty table says that the ids are the words."""
ReadCost = Callable[[str | None], dict[str, float]]
"""The features of a cost field, or of its absence. It raises ValueError with a cause."""

_GAP, _FIELD = r"[ \t\r]", r"[^ \t\r]+"
_ROW = re.compile(rf"{_GAP}*\d+({_GAP}+\d+({_GAP}+{_FIELD}){{1,3}}|{_GAP}+{_FIELD})?{_GAP}*")


class Rows:
    """A lattice's arcs and final states, kept as text so that too many cost little."""

    def __init__(self, lines: Lines, texts: Iterable[str]) -> None:
        """Each of `texts` is the current one of `lines` when it is drawn."""
        self.path, self._numbers = lines.path, array("Q")
        self._texts: list[str] = []
        self.extend(lines, texts)

    def extend(self, lines: Lines, texts: Iterable[str]) -> None:
        for text in texts:
            if not _ROW.fullmatch(text):
                raise lines.unexpected("'from to label [cost]' or 'state [cost]'")
            self._texts.append(text)
            self._numbers.append(lines.number)
            check_size(len(self._texts))

    def put_first(self, text: str, number: int) -> None:
        self._texts.insert(0, text)
        self._numbers.insert(0, number)

    def __len__(self) -> int:
        return len(self._texts)

    def __iter__(self) -> Iterator[list[str]]:
        return map(split_words, self._texts)

    def described(self, kind: str, symbols: Symbols, read_cost: ReadCost) -> Described:
        """A transducer's words are its output labels."""
        width = ARC_FIELDS[kind]
        labels = {fields[width - 1] for fields in self if len(fields) >= width} - {"0", K2_FINAL}
        has_ids = all(map(str.isdecimal, labels))
        if labels and has_ids and symbols is None:
            cause = "its labels are ids; give their table with --symbols or symbols=, or if the"
            advice = "numbers are the words, --no-symbols or symbols=False"
            raise FormatError(self.path, None, f"{cause} {advice}")
        names = {**symbols, K2_FINAL: NO_WORDS[0]} if has_ids and symbols else None
        empty = {*NO_WORDS, *([symbols.get("0")] if symbols else ["0", K2_FINAL] * has_ids)}
        arcs = []
        for number, fields in zip(self._numbers, self, strict=True):
            try:
                arcs.append(_arc(fields, width, names, empty, read_cost))
            except ValueError as error:
                raise FormatError(self.path, number, str(error)) from None
        possible = [arc for arc in arcs if arc.features["LatticeScore"] > -math.inf]
        return Described(possible, arcs[0].start if arcs else 0, FINAL)


def read_symbols(path: StrPath) -> dict[str, str]:
    """The names, by id."""
    names = {}
    with read_lines(path) as lines:
        for fields in filter(None, map(split_words, lines)):
            if len(fields) != 2 or not fields[1].isdecimal():
                raise lines.unexpected("a symbol and its id")
            names[fields[1]] = fields[0]
    return names


def read_fst(rows: Rows, kind: str | None, symbols: Symbols) -> Described:
    if final_arcs := _k2_final_arcs(rows):
        has_outputs = all(len(arc) == 5 or arc[3:] == [K2_FINAL] for arc in final_arcs)
        is_acceptor = not has_outputs or any("." in "".join(fields[3:4]) for fields in rows)
        kind = kind or ("acceptor" if is_acceptor else "transducer")
        return rows.described(kind, symbols, _k2_features)
    return rows.described(kind or _kind_of(set(map(len, rows)), rows.path), symbols, _features)


def score_of(cost: str) -> float:
    """The negated cost, which is minus infinity for a step that is impossible."""
    try:
        score = 0.0 - float(cost)
    except ValueError:
        score = math.nan
    if not score < math.inf:
        raise ValueError(f"expected a cost, found {cost[:60]!r}")
    return score


def _k2_final_arcs(rows: Rows) -> list[list[str]]:
    """Empty unless the labels are ids, and just the arcs into the one final state have -1."""
    finals = [fields[0] for fields in rows if len(fields) <= 2]
    arcs = (fields for fields in rows if len(fields) > 2)
    if all(arc[2] == K2_FINAL if [arc[1]] == finals else arc[2].isdecimal() for arc in arcs):
        return [fields for fields in rows if fields[2:3] == [K2_FINAL]]
    return []


def _kind_of(widths: set[int], path: str) -> str:
    if 4 in widths and not widths & {3, 5}:
        cause = "four fields could be an acceptor's or a transducer's; name the lattice format"
        cause += " with --lattice-format or format="
        raise FormatError(path, None, cause)
    return "transducer" if 5 in widths else "acceptor"


def _arc(
    fields: list[str], width: int, names: Symbols, empty: set[str | None], read_cost: ReadCost
) -> Arc:
    if len(fields) <= 2:
        return Arc(fields[0], FINAL, None, read_cost(fields[1] if fields[1:] else None))
    if len(fields) - width not in (0, 1):
        raise ValueError(f"an arc of this kind has {width} fields, or {width + 1} with a cost")
    word, cost = fields[width - 1], fields[width] if fields[width:] else None
    if names and word not in names:
        raise ValueError(f"the symbol table has no id {word}")
    word = names[word] if names else word
    return Arc(fields[0], fields[1], None if word in empty else word, read_cost(cost))


def _features(cost: str | None) -> dict[str, float]:
    return {"LatticeScore": score_of(cost or "0")}


def _k2_features(score: str | None) -> dict[str, float]:
    negated = (score or "0").removeprefix("+")
    return _features(negated[1:] if negated.startswith("-") else f"-{negated}")
