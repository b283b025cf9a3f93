"""Turns a training text into word numbers."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Protocol, cast

from lmsearch._fast.estimation import CorpusWords
from lmsearch._fast.lm import Vocabulary
from lmsearch._util.files import StrPath, read_lines
from lmsearch._util.progress import Advance
from lmsearch._util.tokens import Sentence, text_batches
from lmsearch.errors import FormatError, InputError
from lmsearch.lm.files.arpa import MAX_PREAMBLE_LINES, refuse_model
from lmsearch.lm.ngrams import Indices

Text = StrPath | Iterable[Sentence | os.PathLike[str]]

MARKER_IN_TEXT = (
    "holds a literal <s> or </s>, but the markers are added to every sentence; "
    "remove them, or have them dropped with --skip-markers or skip_markers=True"
)


class Tokens(Protocol):
    """A text as word numbers. It can be read once, and its vocabulary is complete only then."""

    def tokens(self, advance: Advance) -> Iterator[Indices]:
        """The sentences, with their markers, some tokens at a time."""

    def vocabulary(self) -> Vocabulary: ...


class Corpus:
    """The `Tokens` of a text. Its vocabulary ends with the `required` words that the text lacks."""

    def __init__(self, text: Text, skip_markers: bool, required: Sequence[str] = ()) -> None:
        self._required = tuple(required)
        self._items = [Path(text)] if isinstance(text, str | os.PathLike) else text
        _refuse_file_names(self._items)
        self._words = CorpusWords(skip_markers)
        self._sentences = 0

    def vocabulary(self) -> Vocabulary:
        self._words.number(self._required)
        return self._words.vocabulary()

    def tokens(self, advance: Advance) -> Iterator[Indices]:
        words = 0
        for tokens, sentences in self._batches():
            self._sentences += sentences
            words += len(tokens) - 2 * sentences
            advance(sentences)
            yield tokens
        if not words:
            raise InputError(
                "the text has no words, so there is nothing to estimate; it should be one "
                "sentence a line, with spaces between the words"
            )

    def _batches(self) -> Iterator[tuple[Indices, int]]:
        for are_paths, items in groupby(self._items, lambda item: isinstance(item, os.PathLike)):
            if are_paths:
                for path in items:
                    yield from self._file_batches(os.fspath(cast(StrPath, path)))
                continue
            for texts in _not_a_model(text_batches(cast(Iterable[Sentence], items)), "the text"):
                tokens, done = self._words.number(texts)
                if done < len(texts):
                    raise InputError(f"sentence {self._sentences + done + 1} {MARKER_IN_TEXT}")
                yield tokens, done

    def _file_batches(self, path: str) -> Iterator[tuple[Indices, int]]:
        with read_lines(path) as lines:
            for texts in _not_a_model(map(tuple, lines.batches()), lines.path):
                tokens, done = self._words.number(texts)
                if done < len(texts):
                    line = lines.number - len(texts) + done + 1
                    raise FormatError(lines.path, line, f"the line {MARKER_IN_TEXT}")
                yield tokens, done


def files_in(text: Text) -> list[str]:
    """Those that can be told without using up an iterator."""
    if isinstance(text, str | os.PathLike):
        return [os.fspath(text)]
    items = text if isinstance(text, Collection) else ()
    return [os.fspath(item) for item in items if isinstance(item, os.PathLike)]


def _not_a_model(batches: Iterable[tuple[str, ...]], name: str) -> Iterator[tuple[str, ...]]:
    first_lines: list[str] = []
    for batch in batches:
        if len(first_lines) < MAX_PREAMBLE_LINES:
            first_lines += batch[:MAX_PREAMBLE_LINES]
            refuse_model(first_lines, name)
        yield batch


def _refuse_file_names(items: object) -> None:
    """Training on the names of some files would go unnoticed."""
    if (
        isinstance(items, list | tuple)
        and items
        and all(isinstance(item, str) and os.path.isfile(item) for item in items)
    ):
        raise InputError(
            f"{items[0]!r} names a file, but strings in a list are taken for sentences; "
            "give each file as a pathlib.Path"
        )
