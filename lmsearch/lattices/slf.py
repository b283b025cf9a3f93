"""HTK's Standard Lattice Format."""

import math
import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from lmsearch._fast.core import Lines
from lmsearch._util.checks import finite
from lmsearch.errors import InputError
from lmsearch.lattices.graph import Arc, Described, check_size

Fields = dict[str, str]

NO_WORDS = ("!NULL", "!SENT_START", "!SENT_END", "<s>", "</s>")
SHORT_NAMES = {"NODES": "N", "LINKS": "L", "START": "S", "END": "E", "WORD": "W"}
SHORT_NAMES |= {"acoustic": "a", "language": "l", "SUBLAT": "S"}

_FIELD = re.compile(r"""([^\s=]+)=("(?:\\.|[^"\\])*"|'[^'\s]*'(?!\S)|[^ \t\r]*)|\S+""", re.ASCII)
_ESCAPE = re.compile(rb"\\([0-3][0-7][0-7]|.)")


@dataclass
class _Section:
    header: Fields = field(default_factory=dict)
    nodes: dict[int, Fields] = field(default_factory=dict)
    links: list[tuple[int, int, str | None, float, float]] = field(default_factory=list)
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
        inserted = sum(sizes.get(node["L"], 0) for node in section.nodes.values() if "L" in node)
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
        section.nodes[_count(fields, "I")] = fields
    elif "J" in fields:
        scores = [_natural_log(fields, name, section.base) for name in ("a", "l")]
        section.links.append((_count(fields, "S"), _count(fields, "E"), fields.get("W"), *scores))  # type: ignore[arg-type]
        check_size(len(section.links))
    elif section.links or section.nodes:
        raise InputError("a header follows the nodes or links; a file holds one lattice")
    else:
        section.header |= fields
        check_size(max(_count(fields, name) if name in fields else 0 for name in ("N", "L")))
        section.base = _number(fields, "base", section.base)
        if section.base < 0 or section.base == 1:
            raise InputError(f"no logarithm has the base {section.base:g}")


def _describe(section: _Section, sublattices: dict[str, Described]) -> Described:
    header = section.header
    if _count(header, "L") != len(section.links):
        raise InputError(f"the header promises {header['L']} links, not {len(section.links)}")
    if any(max(link[:2]) >= _count(header, "N") for link in section.links):
        raise InputError(f"a link leads outside the {header['N']} nodes")
    scale, penalty = _number(header, "lmscale", 1.0), _number(header, "wdpenalty", 0.0)
    acoustic_scale = _number(header, "acscale", 1.0)

    def arc(start: Hashable, end: Hashable, text: str | None, acoustic: float, lm: float) -> Arc:
        word = None if not text or text in NO_WORDS else text
        score = acoustic_scale * acoustic + scale * lm + penalty * (word is not None)
        return Arc(start, end, word, {"LatticeScore": score, "Acoustic": acoustic, "Language": lm})

    start, final = _ends(section)
    word_at = {number: node.get("W") for number, node in section.nodes.items()}
    inner = {number: node["L"] for number, node in section.nodes.items() if "L" in node}
    exits: dict[int, Hashable] = {number: (number,) for number in inner}
    arcs = [arc("start", start, word_at.get(start), 0.0, 0.0)]
    arcs += [
        arc(exits.get(a, a), b, w or word_at.get(b), *rest) for a, b, w, *rest in section.links
    ]
    for number, name in inner.items():
        if name not in sublattices:
            raise InputError(f"node {number} uses the sub-lattice {name!r} before it is defined")
        arcs += _inserted(sublattices[name], number)
    return Described(arcs, "start", exits.get(final, final))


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


def _natural_log(fields: Fields, name: str, base: float) -> float:
    if base:
        return _number(fields, name, 0.0) * math.log(base)
    if _number(fields, name, 1.0) <= 0:
        raise InputError(f"with base=0, {name}= must be a likelihood above 0")
    return math.log(_number(fields, name, 1.0))


def _count(fields: Fields, name: str) -> int:
    if not re.fullmatch("[0-9]{1,18}", fields.get(name, "")):
        raise InputError(f"expected {name}= and a whole number")
    return int(fields[name])


def _number(fields: Fields, name: str, default: float) -> float:
    try:
        return finite(float(fields.get(name, default)), name)
    except ValueError:
        raise InputError(f"expected {name}= and a finite number") from None
