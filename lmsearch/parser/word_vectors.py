"""Pretrained word vectors, in the text format of GloVe, word2vec and fastText."""

import re

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.core import split_words
from lmsearch._util.files import StrPath, name_of, read_lines
from lmsearch.errors import FormatError

MOST_VECTORS = 100_000  # These files list the commonest words first.


def read_word_vectors(path: StrPath) -> dict[str, NDArray[np.float32]]:
    """By lower-cased word. Of words that differ only in case, the first wins."""
    vectors: dict[str, NDArray[np.float32]] = {}
    size = 0
    with read_lines(path) as lines:
        while len(vectors) < MOST_VECTORS and lines.peek() is not None:
            fields = split_words(next(lines))
            if not size and len(fields) == 2 and all(map(str.isdecimal, fields)):
                continue  # word2vec's header.
            size = size or len(fields) - 1
            if len(fields) > size + 1 and not re.search("[0-9]$", fields[-size - 1]):
                continue  # A phrase, such as ". . .", which no word of ours can match.
            try:
                vector = np.array(fields[1:], np.float64)
                if not size or len(vector) != size or not (np.abs(vector) < 1e30).all():
                    raise ValueError
            except ValueError:
                raise lines.unexpected(f"a word and {size or 'some'} finite numbers") from None
            vectors.setdefault(fields[0].lower(), vector.astype(np.float32))
    if not vectors:
        raise FormatError(name_of(path), None, "the file has no word vectors")
    return vectors
