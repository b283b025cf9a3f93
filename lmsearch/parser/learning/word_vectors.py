"""Pretrained word vectors, in the text format of GloVe, word2vec and fastText."""

import re
from itertools import chain, islice, takewhile
from statistics import mode

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.core import split_words
from lmsearch._util.files import StrPath, name_of, read_lines
from lmsearch.errors import FormatError

MOST_VECTORS = 100_000  # These files list the commonest words first.
SAMPLED_LINES = 100  # The size of a vector is the commonest among them.

_VALUE = re.compile(r"[-+]?([0-9]*\.[0-9]+|[0-9]+(?=e))(e[-+]?[0-9]+)?", re.IGNORECASE)
_NUMBER = re.compile(rf"{_VALUE.pattern}|[-+]?([0-9]+\.?|nan|inf)", re.IGNORECASE)


def read_word_vectors(path: StrPath) -> dict[str, NDArray[np.float32]]:
    """By lower-cased word. Of words that differ only in case, the first wins."""
    vectors: dict[str, NDArray[np.float32]] = {}
    with read_lines(path) as lines:
        rows = ((lines.number, fields) for fields in map(split_words, lines) if fields)
        first = list(islice(rows, SAMPLED_LINES))
        if first and len(first[0][1]) == 2 and all(map(str.isdecimal, first[0][1])):
            del first[0]  # word2vec's header.
        size = mode([_size_of(fields) for _, fields in first] or [0])
        for number, fields in chain(first, rows):
            if len(vectors) == MOST_VECTORS:
                break
            if len(fields) > size + 1 and not _VALUE.fullmatch(fields[-size - 1]):
                continue  # A phrase, such as "windows 10", which no word of ours can match.
            try:
                vector = np.array(fields[1:], np.float64)
                if not size or len(vector) != size or not (np.abs(vector) < 1e30).all():
                    raise ValueError
            except ValueError:
                found = f"{' '.join(fields):.60}"
                cause = f"expected a word and {size or 'some'} finite numbers, found {found!r}"
                raise FormatError(lines.path, number, cause) from None
            vectors.setdefault(fields[0].lower(), vector.astype(np.float32))
    if not vectors:
        raise FormatError(name_of(path), None, "the file has no word vectors")
    return vectors


def _size_of(fields: list[str]) -> int:
    return len(list(takewhile(_NUMBER.fullmatch, reversed(fields[1:]))))
