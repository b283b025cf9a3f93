"""Reads a bitext, in two files or one, with any alignments."""

import re
import warnings
from array import array
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from lmsearch._fast.core import Lines, split_words
from lmsearch._util.checks import stacklevel_of_caller
from lmsearch._util.files import StrPath, name_of, read_lines
from lmsearch._util.overlaps import check_read_once
from lmsearch._util.tokens import MOST_COUNTED_WORDS, first_words
from lmsearch.errors import DataWarning, FormatError
from lmsearch.scfg.markup import fields_of
from lmsearch.training.texts import Indices, Text, TextBuilder

Sides = Sequence[Sequence[str]]

DEFAULT_MAX_LENGTH = 100
MOST_ALIGNED_WORDS = 1023  # eflomal takes no longer sentence.
CONVINCING_PAIRS = 10

_LINK = re.compile(r"[0-9]{1,9}-[0-9]{1,9}")
_LINKS = re.compile(rf"[ \t\r]*(?:{_LINK.pattern}(?:[ \t\r]+|$))*")
_ODD_SPACE = re.compile(r"[^\S \t\r]")


class Pairs(NamedTuple):
    """The sentence pairs that are kept."""

    source: Text
    target: Text
    links: Indices | None  # Each row has a position in each text.
    is_kept: bytes  # By line.


def read_pairs(
    source: StrPath, target: StrPath | None, alignments: StrPath | None, max_length: int
) -> Pairs:
    """With no `target`, each line of `source` holds both sides, and maybe their links."""
    named = {"the source": source, "the target": target, "the alignments": alignments}
    given = {role: path for role, path in named.items() if path is not None}
    check_read_once(given.items())
    texts, is_kept, empty = (TextBuilder(), TextBuilder()), bytearray(), 0
    with ExitStack() as stack:
        files = [stack.enter_context(read_lines(path)) for path in given.values()]
        links, has_links = _LinkReader(files[-1]), alignments is not None
        has_bars = None  # The first line with words tells the separator.
        for row in _in_step(files):
            if target is None:
                if has_bars is None and row[0].strip():
                    has_bars = len(fields_of(row[0])) > 1
                row = (*_sides_in(row[0], bool(has_bars), files[0]), *row[1:])
            has_links |= len(row) > 2
            sides = [first_words(side, max(max_length, MOST_COUNTED_WORDS) + 1) for side in row[:2]]
            most = max_length if has_links else min(max_length, MOST_ALIGNED_WORDS)
            is_kept.append(all(0 < len(side) <= most for side in sides))
            empty += not all(sides)
            if is_kept[-1]:
                if len(row) > 2:
                    links.add(row, sides, *map(len, texts))
                texts[0].add(sides[0])
                texts[1].add(sides[1])
    most = max_length if has_links else min(max_length, MOST_ALIGNED_WORDS)
    _report_skipped(source, len(is_kept), empty, is_kept.count(0) - empty, most)
    found = links.finish() if has_links else None
    return Pairs(texts[0].finish(), texts[1].finish(), found, bytes(is_kept))


class LinkBuilder:
    def __init__(self) -> None:
        self._numbers = array("I")
        self._sentences = array("I")  # For each: its start in either text, and its number of links.

    def __len__(self) -> int:
        return len(self._numbers) // 2

    def add(self, numbers: Sequence[int], source_start: int, target_start: int) -> None:
        """`numbers` has each link's two places in its sentences, end to end."""
        self._numbers.extend(numbers)
        self._sentences.extend((source_start, target_start, len(numbers) // 2))

    def finish(self) -> Indices:
        sentences = np.frombuffer(self._sentences, np.uint32).reshape(-1, 3)
        links = np.repeat(sentences[:, :2], sentences[:, 2], axis=0)
        links += np.frombuffer(self._numbers, np.uint32).reshape(-1, 2)
        return links


class _Doubtful(NamedTuple):
    """The links of a pair with odd spaces, such as no-break ones, at which some aligners split."""

    line: int
    numbers: list[int]
    sides: Sides
    starts: tuple[int, int]

    @property
    def excess(self) -> int:
        """How far its last link lies beyond the last word, on the sides that are in doubt."""
        doubted = [n for n, side in enumerate(self.sides) if _ODD_SPACE.search("".join(side))]
        return max(max(self.numbers[n::2]) + 1 - len(self.sides[n]) for n in doubted)


class _LinkReader:
    def __init__(self, file: Lines) -> None:
        self._file, self._links = file, LinkBuilder()
        self._doubtful: list[_Doubtful] = []

    def add(self, row: Sequence[str], sides: Sides, source_start: int, target_start: int) -> None:
        line, file = row[-1], self._file
        if not _LINKS.fullmatch(line):
            wrong = next(token for token in split_words(line) if not _LINK.fullmatch(token))
            raise file.error(f"expected links such as 0-0 1-2, found {wrong[:60]!r}")
        numbers, starts = (
            list(map(int, line.replace("-", " ").split())),
            (source_start, target_start),
        )
        if _ODD_SPACE.search(row[0] + row[1]) and _depends_on_spaces(numbers, sides):
            self._doubtful.append(_Doubtful(file.number, numbers, sides, starts))
        else:
            self._check(file.number, numbers, [len(side) for side in sides])
            self._links.add(numbers, *starts)

    def finish(self) -> Indices:
        """A link past the last word shows that the aligner split at odd spaces."""
        excesses = [pair.excess for pair in self._doubtful]
        was_split = max(excesses, default=0) > 0
        if excesses and not was_split and excesses.count(0) < CONVINCING_PAIRS:
            raise FormatError(
                self._file.path,
                self._doubtful[0].line,
                "a word of this pair holds a no-break space or the like, and the links may count "
                "it as one word or as two; replace it in the bitext as the aligner read it",
            )
        for line, numbers, sides, starts in self._doubtful:
            owners = [_owners(side) if was_split else range(len(side)) for side in sides]
            self._check(line, numbers, list(map(len, owners)))
            self._links.add([owners[n % 2][place] for n, place in enumerate(numbers)], *starts)
        if not self._links:
            raise FormatError(self._file.path, None, "the file has no links")
        return self._links.finish()

    def _check(self, line: int, numbers: list[int], lengths: list[int]) -> None:
        if numbers and (max(numbers[::2]) >= lengths[0] or max(numbers[1::2]) >= lengths[1]):
            links = zip(numbers[::2], numbers[1::2], strict=True)
            source, target = next((s, t) for s, t in links if s >= lengths[0] or t >= lengths[1])
            raise FormatError(
                self._file.path,
                line,
                f"the link {source}-{target} is outside its pair of {lengths[0]} source and "
                f"{lengths[1]} target words; links are source-target, counted from 0",
            )


def _owners(words: Sequence[str]) -> list[int]:
    """For each piece between white space of any kind, its word."""
    return [number for number, word in enumerate(words) for _ in word.split()]


def _depends_on_spaces(numbers: list[int], sides: Sides) -> bool:
    owners = [dict(enumerate(_owners(side))) for side in sides]
    return any(owners[n % 2].get(place) != place for n, place in enumerate(numbers))


def _sides_in(line: str, has_bars: bool, file: Lines) -> list[str]:
    """Of `source ||| target`, or the same with a tab. Links may follow."""
    if not line.strip():
        return ["", ""]
    fields = fields_of(line) if has_bars else line.split("\t", 2)
    if len(fields) == 1 or len(fields) > 3 or not _LINKS.fullmatch("".join(fields[2:])):
        raise file.unexpected("a source and a target with ||| or a tab between them")
    return fields if "".join(fields[2:]).strip() else fields[:2]


def _in_step(files: Sequence[Lines]) -> Iterator[tuple[str, ...]]:
    """Blank lines after the end of the shortest file do no harm."""
    for row in zip_longest(*files):
        if None not in row:
            yield row
        elif longer := [
            file for file, line in zip(files, row, strict=True) if line and line.strip()
        ]:
            ended = files[row.index(None)]
            raise longer[0].error(f"{ended.path} has no such line: it ends after {ended.number:,}")


def _report_skipped(source: StrPath, total: int, empty: int, overlong: int, most: int) -> None:
    counts = f"{empty:,} with an empty side, and {overlong:,} with over {most:,} words in a side"
    if empty + overlong == total:
        raise FormatError(name_of(source), None, f"no sentence pair can be used: {counts}")
    if empty or overlong:
        message = f"{name_of(source)}: skipped {empty + overlong:,} of {total:,} pairs: {counts}"
        warnings.warn(message, DataWarning, stacklevel=stacklevel_of_caller())
