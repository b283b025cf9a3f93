"""Reads files whose lines belong together: a bitext with its alignments, or a dev set."""

import re
import warnings
from array import array
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from lmsearch._fast.core import Lines, split_words
from lmsearch._util.checks import stacklevel_of_caller
from lmsearch._util.files import StrPath, name_of, read_lines
from lmsearch._util.tokens import MOST_COUNTED_WORDS, first_words
from lmsearch.errors import DataWarning, FormatError, InputError
from lmsearch.scfg.grammar import MAX_SENTENCE_WORDS
from lmsearch.training.texts import Indices, Text, TextBuilder

DEFAULT_MAX_LENGTH = 100

_LINK = re.compile(r"[0-9]{1,9}-[0-9]{1,9}")
_LINKS = re.compile(rf"[ \t\r]*(?:{_LINK.pattern}(?:[ \t\r]+|$))*")


class Pairs(NamedTuple):
    """The sentence pairs that are kept."""

    source: Text
    target: Text
    links: Indices | None  # Each row has a position in each text.


class DevSet(NamedTuple):
    sentences: list[str]
    references: list[list[str]]


def read_pairs(
    source: StrPath, target: StrPath, alignments: StrPath | None, max_length: int
) -> Pairs:
    texts, links = (TextBuilder(), TextBuilder()), LinkBuilder()
    empty = overlong = 0
    with _open_all(
        [source, target] if alignments is None else [source, target, alignments]
    ) as files:
        for row in _in_step(files):
            sides = [first_words(side, max(max_length, MOST_COUNTED_WORDS) + 1) for side in row[:2]]
            lengths = len(sides[0]), len(sides[1])
            if not all(lengths):
                empty += 1
            elif max(lengths) > max_length:
                overlong += 1
            else:
                if alignments is not None:
                    links.add(_read_links(row[2], lengths, files[2]), *map(len, texts))
                texts[0].add(sides[0])
                texts[1].add(sides[1])
        _report_skipped(source, files[0].number, empty, overlong, max_length)
    if alignments is not None and not links:
        raise FormatError(name_of(alignments), None, "the file has no links")
    return Pairs(texts[0].finish(), texts[1].finish(), links.finish() if links else None)


def read_dev_set(source: StrPath, references: Sequence[StrPath]) -> DevSet:
    if not references:
        raise InputError(f"the dev set {name_of(source)} has no references")
    dev = DevSet([], [])
    with _open_all([source, *references]) as files:
        for sentence, *texts in _in_step(files):
            words = len(first_words(sentence))
            if words > MAX_SENTENCE_WORDS:
                raise files[0].error(
                    f"the sentence is over the limit of {MAX_SENTENCE_WORDS:,} words"
                )
            if words:
                dev.sentences.append(sentence)
                dev.references.append(_references_in(texts, files[1]))
    if not dev.sentences:
        raise FormatError(name_of(source), None, "the dev set has no sentences")
    return dev


def read_references(paths: Sequence[StrPath], is_needed: Sequence[bool]) -> list[list[str]]:
    """Those of each input. An input that is not needed may lack them."""
    references = []
    with _open_all(paths) as files:
        for number, texts in enumerate(_in_step(files)):
            if number == len(is_needed):
                raise files[0].error(f"the input ends before this line, after {number:,}")
            references.append(_references_in(texts, files[0]) if is_needed[number] else [])
        if len(references) < len(is_needed):
            cause = f"the file ends, but there are {len(is_needed):,} inputs to translate"
            raise FormatError(files[0].path, len(references) + 1, cause)
    return references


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


@contextmanager
def _open_all(paths: Sequence[StrPath]) -> Iterator[list[Lines]]:
    if list(paths).count("-") > 1:
        raise InputError("only one of the files can be standard input")
    with ExitStack() as stack:
        yield [stack.enter_context(read_lines(path)) for path in paths]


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


def _read_links(line: str, lengths: tuple[int, int], file: Lines) -> list[int]:
    if not _LINKS.fullmatch(line):
        wrong = next(token for token in split_words(line) if not _LINK.fullmatch(token))
        raise file.error(f"expected links such as 0-0 1-2, found {wrong[:60]!r}")
    numbers = list(map(int, line.replace("-", " ").split()))
    if numbers and (max(numbers[::2]) >= lengths[0] or max(numbers[1::2]) >= lengths[1]):
        links = zip(numbers[::2], numbers[1::2], strict=True)
        source, target = next((s, t) for s, t in links if s >= lengths[0] or t >= lengths[1])
        raise file.error(
            f"the link {source}-{target} is outside its pair of {lengths[0]} source and "
            f"{lengths[1]} target words; links are source-target, counted from 0"
        )
    return numbers


def _references_in(texts: Sequence[str], first_file: Lines) -> list[str]:
    """A blank one is left out, so sentences can have different numbers of references."""
    if references := list(filter(str.split, texts)):
        return references
    raise first_file.error("the line is blank, so this dev sentence has no reference")


def _report_skipped(source: StrPath, total: int, empty: int, overlong: int, most: int) -> None:
    counts = f"{empty:,} with an empty side, and {overlong:,} with over {most:,} words in a side"
    if empty + overlong == total:
        raise FormatError(name_of(source), None, f"no sentence pair can be used: {counts}")
    if empty or overlong:
        message = f"{name_of(source)}: skipped {empty + overlong:,} of {total:,} pairs: {counts}"
        warnings.warn(message, DataWarning, stacklevel=stacklevel_of_caller())
