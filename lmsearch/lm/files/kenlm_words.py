"""Gives the words of a KenLM binary the numbers that every model here has."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.lm import (
    FIRST_PLAIN_WORD,
    Vocabulary,
    kenlm_hashes,
    vocabulary_within,
)
from lmsearch.lm.files.kenlm_header import Refusal
from lmsearch.lm.files.kenlm_layout import MARKER_HASHES, UNUSED, Hashes
from lmsearch.lm.ngrams import Indices

FIRST_WORD = b"<unk>\0"
SCORER_MAGIC = b"EIRT"  # Starts the lexicon that follows the model in a DeepSpeech `.scorer`.
MOST_BYTES = (1 << 32) - 16  # Of all the words, less room for the markers.


@dataclass(frozen=True)
class KenlmWords:
    """It has `spellings`, or for a file without them, `hashes`."""

    their_numbers: Indices  # By our number. A marker that the model lacks is their `<unk>`, 0.
    spellings: Vocabulary | None = None
    hashes: Vocabulary | None = None


def read_words(hashes: Hashes, tail: NDArray[np.uint8], has_words: bool) -> KenlmWords:
    """`hashes` are those of the words from number 1 on, and `tail` is what follows the tables."""
    markers = [hashes == marker for marker in MARKER_HASHES]
    plain = np.flatnonzero(~np.logical_or(*markers) & (hashes != UNUSED)).astype(np.uint32)
    special = [0, *(found.argmax() + 1 if found.any() else 0 for found in markers)]
    numbers = np.concatenate([np.array(special, np.uint32), plain + 1])
    if not has_words:
        if not _may_follow(tail):
            raise ValueError(f"it has {len(tail):,} bytes too many")
        starts = np.arange(len(plain) + 1, dtype=np.uint32) * hashes.itemsize
        keys = vocabulary_within(hashes[plain].view(np.uint8), starts[:-1], starts[1:])
        return KenlmWords(numbers, hashes=keys)
    ends = _word_ends(tail, len(hashes) + 1)
    vocabulary = vocabulary_within(tail, ends[plain] + 1, ends[plain + 1])
    if not np.array_equal(kenlm_hashes(vocabulary)[FIRST_PLAIN_WORD:], hashes[plain]):
        raise ValueError("its words do not match their hashes")
    return KenlmWords(numbers, spellings=vocabulary)


def _word_ends(tail: NDArray[np.uint8], count: int) -> Indices:
    if not FIRST_WORD.startswith(tail[: len(FIRST_WORD)].tobytes()) or len(tail) >= MOST_BYTES:
        raise ValueError("its words are not where its header puts them")
    ends = np.flatnonzero(tail == 0).astype(np.uint32)
    if len(ends) < count:
        raise Refusal(f"this KenLM binary is cut short: it has {len(ends):,} of {count:,} words")
    if not _may_follow(tail[ends[count - 1] + 1 :]):
        raise ValueError("something follows its last word")
    return ends[:count]


def _may_follow(rest: NDArray[np.uint8]) -> bool:
    return rest[: len(SCORER_MAGIC)].tobytes() in (b"", SCORER_MAGIC)
