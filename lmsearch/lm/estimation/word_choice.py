"""Which words a model has, and what becomes of the others."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.core import split_words
from lmsearch._fast.lm import FIRST_PLAIN_WORD, SPECIAL_WORDS, Vocabulary
from lmsearch._util.checks import at_least
from lmsearch._util.files import StrPath, read_lines
from lmsearch._util.progress import Advance
from lmsearch._util.tokens import checked_word
from lmsearch.errors import FormatError, InputError
from lmsearch.lm.estimation.corpus import Tokens
from lmsearch.lm.estimation.spool import Array
from lmsearch.lm.estimation.workspace import Workspace
from lmsearch.lm.ngrams import Indices

Mask = NDArray[np.bool_]

_NUMBER = re.compile(r"-?[0-9][0-9.,]*(e[-+]?[0-9]+)?")


class WordChoice:
    """Checks its options at once."""

    def __init__(
        self,
        vocabulary: StrPath | Iterable[str] | None,
        max_words: int | None,
        keep_listed: bool,
        map_unlisted: bool,
    ) -> None:
        self._listed = None if vocabulary is None else _read_words(vocabulary)
        self._max_words = None if max_words is None else at_least(1, max_words, "max_words")
        self.is_limited = vocabulary is not None or max_words is not None
        self.maps_unlisted = map_unlisted
        if keep_listed and (vocabulary is None or max_words is not None):
            raise InputError("keeping every listed word needs a vocabulary, and no limit on words")
        if map_unlisted and not self.is_limited:
            raise InputError("mapping words to <unk> needs a vocabulary or a limit on words")
        self.required = sorted(self._listed or ()) if keep_listed else []

    def is_required(self, vocabulary: Vocabulary) -> Mask:
        return self._is_listed(vocabulary) if self.required else np.zeros(len(vocabulary), bool)

    def choose(self, vocabulary: Vocabulary, counts: Array, threshold: int) -> Mask:
        kept: Mask = (counts > threshold) | bool(self.required)
        if self._listed is not None:
            kept &= self._is_listed(vocabulary)
        if self._max_words is not None:
            words = (np.flatnonzero(kept[FIRST_PLAIN_WORD:]) + FIRST_PLAIN_WORD).tolist()
            words.sort(key=lambda word: (-int(counts[word]), vocabulary[word]))
            kept[words[self._max_words :]] = False
        kept[:FIRST_PLAIN_WORD] = True
        return kept

    def _is_listed(self, vocabulary: Vocabulary) -> Mask:
        return np.array([word in (self._listed or ()) for word in vocabulary])


class MappedCorpus:
    """`Tokens` with `<unk>` for the words that are not chosen. The text waits on disk meanwhile."""

    def __init__(self, corpus: Tokens, words: WordChoice, space: Workspace) -> None:
        self._corpus, self._words, self._space = corpus, words, space

    def vocabulary(self) -> Vocabulary:
        return self._vocabulary

    def tokens(self, advance: Advance) -> Iterator[Indices]:
        spool = self._space.spool(np.uint32)
        for tokens in self._corpus.tokens(advance):
            spool.append(tokens)
        seen = self._corpus.vocabulary()
        counts = np.zeros(len(seen), np.int64)
        for tokens in spool.chunks(self._space.chunk_rows):
            np.add.at(counts, tokens, 1)
        chosen = np.flatnonzero(self._words.choose(seen, counts, 0))
        self._vocabulary = Vocabulary.of(seen[word] for word in chosen.tolist())
        numbers = seen.numbers_in(self._vocabulary)
        for tokens in spool.chunks(self._space.chunk_rows):
            yield numbers[tokens]
        spool.close()


def _read_words(vocabulary: StrPath | Iterable[str]) -> set[str]:
    if not isinstance(vocabulary, str | os.PathLike):
        return set(map(checked_word, vocabulary)) - set(SPECIAL_WORDS)
    with read_lines(vocabulary) as lines:
        rows = [(lines.number, fields) for fields in map(split_words, lines) if fields]
    shapes = [tuple(_NUMBER.fullmatch(field) is None for field in fields) for _, fields in rows]
    [(usual, count)] = Counter(shapes).most_common(1) or [((), 0)]
    if len(usual) < 2 or sum(usual) != 1 or 2 * count <= len(rows):
        return {word for _, fields in rows for word in fields} - set(SPECIAL_WORDS)
    # A table of words with their counts or ids. A word may be a number too.
    column = usual.index(True)
    for (number, _), shape in zip(rows, shapes, strict=True):
        if len(shape) != len(usual) or any(shape[:column] + shape[column + 1 :]):
            cause = "most lines hold a word with its count or id, but this one has other fields"
            raise FormatError(lines.path, number, cause)
    return {fields[column] for _, fields in rows} - set(SPECIAL_WORDS)
