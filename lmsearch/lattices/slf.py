"""HTK's Standard Lattice Format."""

import math
import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from lmsearch._fast.core import Lines
from lmsearch._util.tokens import MARKER_WORDS
from lmsearch.errors import InputError
from lmsearch.lattices.graph import Arc, Described, check_size
from lmsearch.lattices.slf_scores import Fields, Scales, finite_field, scores_in

NULL = "!NULL"
MARKERS = ("!ENTER", "!EXIT", "!SENT_START", "!SENT_END", *MARKER_WORDS)
SHORT_NAMES = {"NODES": "N", "LINKS": "L", "START": "S", "END": "E", "WORD": "W"}
SHORT_NAMES |= {"acoustic": "a", "language": "l", "ngram": "n", "SUBLAT": "S"}

_FIELD = re.compile(r"""([^\s=]+)=("(?:\\.|[^"\\])*"|'[^'\s]*'(?!\S)|[^ \t\r]*)|\S+""", re.ASCII)
_ESCAPE = re.compile(rb"\\([0-3][0-7][0-7]|.)")


class _Label(NamedTuple):
    """What a link or a node carries."""

    word: str | None
    scores: dict[str, float]


_NO_LABEL = _Label(None, {})


@dataclass
class _Section:
    header: dict[str, str] = field(default_factory=dict)
    nodes: dict[int, _Label] = field(default_factory=dict)
    inner: dict[int, str] = field(default_factory=dict)  # The sub-lattices at nodes.
    links: list[tuple[int, int, _Label]] = field(default_factory=list)
    base: float = math.e


def read_slf(lines: Lines) -> Described:
    """Raises InputError with `lines` at the fault."""
    sections = [_Section()]
    for line in lines:
        if line.strip() == ".":
            sections.append(_Section(base=sections[-1].base))
        elif line.strip() and not line.lstrip().startswith("#"):
            _read_line(dict(_fields(line)), sections[-1])
    _check_expanded_size(sections)
    sublattices: dict[str, Described] = {}
    for section in sections[:-1]:
        sublattices[section.header.get("S", "")] = _describe(section, sublattices)
    return _describe(sections[-1], sublattices)


def _check_expanded_size(sections: list[_Section]) -> None:
    """Sub-lattices that each use the last one twice double the size at every step."""
    sizes: dict[str, int] = {}
    total = 0
    for section in sections:
        inserted = sum(sizes.get(name, 0) for name in section.inner.values())
        sizes[section.header.get("S", "")] = size = 1 + len(section.links) + inserted
        check_size(total := total + size)


def _fields(line: str) -> Iterator[tuple[str, str]]:
    for match in _FIELD.finditer(line):
        name, value = match.groups()
        if name is None:
            raise InputError(
                f"expected name=value, as in an HTK lattice, but found {match[0][:60]!r}"
            )
        if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
            value = value[1:-1]
        data = _ESCAPE.sub(lambda m: bytes([int(m[1], 8)]) if m[1][1:] else m[1], value.encode())
        try:
            yield SHORT_NAMES.get(name, name), data.decode()
        except UnicodeDecodeError:
            raise InputError(f"the escaped bytes in {value[:60]} are not UTF-8") from None


def _read_line(fields: Fields, section: _Section) -> None:
    if "I" in fields:
        section.nodes[_count(fields, "I")] = _label(fields, section.base)
        if "L" in fields:
            section.inner[_count(fields, "I")] = fields["L"]
    elif "J" in fields:
        ends = _count(fields, "S"), _count(fields, "E")
        section.links.append((*ends, _label(fields, section.base)))
        check_size(len(section.links))
    elif section.links or section.nodes:
        raise InputError("a header follows the nodes or links; a file holds one lattice")
    else:
        section.header |= fields
        check_size(max(_count(fields, name) if name in fields else 0 for name in ("N", "L")))
        section.base = finite_field(fields, "base", section.base)
        if section.base < 0 or section.base == 1:
            raise InputError(f"no logarithm has the base {section.base:g}")


def _label(fields: Fields, base: float) -> _Label:
    word = fields.get("W")
    return _Label(word if word and word != NULL else None, scores_in(fields, base))


def _describe(section: _Section, sublattices: dict[str, Described]) -> Described:
    _check_counts(section)
    scales, arcs = Scales(section.header, section.base), []
    for start, end, label in _steps(section):
        word = None if label.word in MARKERS else label.word
        if features := scales.features(label.scores, word is not None):
            arcs.append(Arc((start,) if start in section.inner else start, end, word, features))
    for number, name in section.inner.items():
        if name not in sublattices:
            raise InputError(f"node {number} uses the sub-lattice {name!r} before it is defined")
        arcs += _inserted(sublattices[name], number)
    final = _ends(section)[1]
    return Described(arcs, "start", (final,) if final in section.inner else final)


def _check_counts(section: _Section) -> None:
    header = section.header
    if _count(header, "L") != len(section.links):
        raise InputError(f"the header promises {header['L']} links, not {len(section.links)}")
    if section.links and max(max(link[:2]) for link in section.links) >= _count(header, "N"):
        raise InputError(f"a link leads outside the {header['N']} nodes")


def _steps(section: _Section) -> Iterator[tuple[Hashable, int, _Label]]:
    """The links, and one into the start. What a link leaves out, it takes from its end node."""
    for start, end, own in [("start", _ends(section)[0], _NO_LABEL), *section.links]:
        node = section.nodes.get(end, _NO_LABEL)
        yield start, end, _Label(own.word or node.word, node.scores | own.scores)


def _inserted(part: Described, node: int) -> Iterator[Arc]:
    """The sub-lattice between the node and its exit."""
    numbers: dict[Hashable, Hashable] = {part.start: node, part.final: (node,)}
    for arc in part.arcs:
        start, end = (numbers.setdefault(name, (node, len(numbers))) for name in arc[:2])
        yield Arc(start, end, arc.word, arc.features)


def _ends(section: _Section) -> tuple[int, int]:
    starts = {start for start, *_ in section.links}
    ends = {end for _, end, *_ in section.links}
    found = []
    for name, candidates in {"start": starts - ends, "end": ends - starts}.items():
        if name in section.header:
            candidates = {_count(section.header, name)}
        if len(candidates) != 1 and section.links:
            raise InputError(f"{len(candidates)} nodes could be the {name}; name one with {name}=")
        found.append(min(candidates, default=0))
    return found[0], found[1]


def _count(fields: Fields, name: str) -> int:
    if not re.fullmatch("[0-9]{1,18}", fields.get(name, "")):
        raise InputError(f"expected {name}= and a whole number")
    return int(fields[name])
