"""Reads references, and a dev set's sentences with them."""

from collections.abc import Sequence
from typing import NamedTuple

from lmsearch._util.files import StrPath, name_of, read_lines
from lmsearch._util.overlaps import check_read_once
from lmsearch._util.tokens import first_words
from lmsearch.errors import FormatError, InputError
from lmsearch.scfg.grammar import MAX_SENTENCE_WORDS
from lmsearch.scfg.markup import SEPARATOR

Rows = list[list[str]]  # Each line's fields.


class DevSet(NamedTuple):
    sentences: list[str]
    references: list[list[str]]


def read_dev_set(source: StrPath, references: Sequence[StrPath] | None) -> DevSet:
    """With no `references`, they follow each sentence on its line."""
    if references is not None and not references:
        raise InputError(f"the dev set {name_of(source)} has no references")
    check_read_once([("the dev set", source), *(("its references", p) for p in references or ())])
    with read_lines(source) as lines:
        sentences = list(lines)
    if references is None:
        rows = _rows_of(sentences, name_of(source))
        sentences, files = [row[0] for row in rows], [(name_of(source), [row[1:] for row in rows])]
    else:
        files = list(map(_read_rows, references))
    lengths = [len(first_words(sentence)) for sentence in sentences]
    for line in (line for line, length in enumerate(lengths, 1) if length > MAX_SENTENCE_WORDS):
        cause = f"the sentence is over the limit of {MAX_SENTENCE_WORDS:,} words"
        raise FormatError(name_of(source), line, cause)
    if not any(lengths):
        raise FormatError(name_of(source), None, "the dev set has no sentences")
    found = _joined(files, name_of(source), list(map(bool, lengths)))
    used = [number for number, length in enumerate(lengths) if length]
    return DevSet([sentences[n] for n in used], [found[n] for n in used])


def read_references(
    paths: Sequence[StrPath], source: str, is_needed: Sequence[bool]
) -> list[list[str]]:
    """Those of each input of `source`. An input that is not needed may lack them."""
    return _joined(list(map(_read_rows, paths)), source, is_needed)


def _joined(files: Sequence[tuple[str, Rows]], source: str, is_needed: Sequence[bool]) -> Rows:
    """A blank reference is left out, and blank lines at the end of a file do no harm."""
    joined: Rows = [[] for _ in is_needed]
    for path, rows in files:
        for line in (n + 1 for n in range(len(rows), len(joined)) if is_needed[n]):
            raise FormatError(source, line, f"{path} has no such line: it ends after {len(rows):,}")
        for number, row in enumerate(rows):
            if texts := list(filter(str.split, row)):
                if number >= len(joined):
                    cause = f"{source} has no such line: it ends after {len(joined):,}"
                    raise FormatError(path, number + 1, cause)
                joined[number] += texts
    for line in (n + 1 for n, texts in enumerate(joined) if is_needed[n] and not texts):
        raise FormatError(files[0][0], line, "the line is blank, so its sentence has no reference")
    return joined


def _read_rows(path: StrPath) -> tuple[str, Rows]:
    with read_lines(path) as lines:
        return lines.path, _rows_of(list(lines), lines.path)


def _rows_of(lines: list[str], path: str) -> Rows:
    """Tabs, or else `|||`, separate fields if every line has them."""
    filled = {number: line for number, line in enumerate(lines, 1) if line.strip()}
    tabbed = [number for number, line in filled.items() if "\t" in line.strip()]
    has_spaces = any(" " in line.strip() for line in filled.values())
    if tabbed and has_spaces:
        if any("\t" not in line for line in filled.values()):
            cause = "a tab may separate words or references here, since other lines have none"
            raise FormatError(path, tabbed[0], f"{cause}; give every line one, or use a space")
        if all(line.partition("\t")[0].strip().isdecimal() for line in filled.values()):
            raise FormatError(path, tabbed[0], "the first column holds ids, and not sentences")
        return [line.split("\t") for line in lines]
    is_split = all(map(SEPARATOR.search, filled.values())) and len(filled) > 1
    return [SEPARATOR.split(line) if is_split else [line] for line in lines]
