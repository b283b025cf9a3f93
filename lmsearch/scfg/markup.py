"""What the decoders allow in a line of input, besides its words."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from lmsearch._util.files import StrPath
from lmsearch.errors import FormatError, InputError
from lmsearch.lattices.lattice import Lattice, nodes_of

JOSHUA_ESCAPES = {"[": "-lsb-", "]": "-rsb-", "|": "-pipe-"}

_SEGMENT = re.compile(r"\s*<seg(\s[^>]*)?>")
_ATTRIBUTE = re.compile(r"""\b(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
SEPARATOR = re.compile(r"\|\|\|(?<!\S\|\|\|)(?!\S)")


class Segment(NamedTuple):
    text: str
    id: str | None = None
    grammars: tuple[str, ...] = ()


def segment_of(line: str) -> Segment:
    """Reads `<seg id="7" grammar="FILE"> text </seg>`, which `||| reference` may follow."""
    if not (opening := _SEGMENT.match(line)):
        if re.match(r"\s*<seg\s", line):
            raise InputError("expected <seg ...> words </seg>, but the first tag never ends")
        return Segment(line)
    end = line.find("</seg>", opening.end())
    if end < 0 or fields_of(line[end + len("</seg>") :])[0].strip():
        raise InputError("expected <seg ...> words </seg>, and after that only ||| reference")
    named = attributes_of(opening[1] or "")
    paths = (path for name, path in named.items() if re.fullmatch("grammar[0-9]*", name))
    return Segment(line[opening.end() : end], named.get("id"), tuple(dict.fromkeys(paths)))


def segment_files(segment: Segment, start: Path, folders: Sequence[StrPath] | None) -> list[Path]:
    """Its grammars, which must lie within `folders` if there are any. Input may be a stranger's."""
    paths = list(dict.fromkeys(start / path for path in segment.grammars))
    allowed = {Path(os.path.realpath(folder)) for folder in folders or ()}
    for path in paths:
        if "\0" in str(path) or (
            allowed and allowed.isdisjoint(Path(os.path.realpath(path)).parents)
        ):
            advice = "name its folder with --grammar-folder or grammar_folders="
            raise InputError(
                f"the grammar {path!s:.300} is in no folder that input may name; {advice}"
            )
        if not os.path.isfile(path):
            raise InputError(f"there is no grammar {path!s:.300}")
    return paths


@contextmanager
def quoting_nothing() -> Iterator[None]:
    """For a file that the input names, whose content must not reach an error's reader."""
    try:
        yield
    except FormatError as error:
        cause = "not a usable rule; load the file as a grammar of your own to see why"
        raise FormatError(error.path, error.line, cause) from None


def attributes_of(tag: str) -> dict[str, str]:
    return {name: "".join(values) for name, *values in _ATTRIBUTE.findall(tag)}


def fields_of(text: str) -> list[str]:
    """Of `source ||| reference ||| the rest`, as many as there are."""
    return SEPARATOR.split(text, maxsplit=2)


def escaped(word: str) -> str:
    """As Joshua's rules and models spell it."""
    for character, escape in JOSHUA_ESCAPES.items():
        word = word.replace(character, escape)
    return word


def unescaped(word: str) -> str:
    for character, escape in JOSHUA_ESCAPES.items():
        word = word.replace(escape, character)
    return word


def respelled(lattice: Lattice, spell: Callable[[str], str]) -> Lattice:
    arcs = [(start, end, word and spell(word), rest) for start, end, word, rest in lattice.arcs]
    return Lattice(arcs, 0, len(nodes_of(lattice)) - 1)
