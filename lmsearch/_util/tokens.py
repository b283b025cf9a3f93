"""Words and sentence markers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Final

from lmsearch._fast.core import Marker, is_word, split_words
from lmsearch._util.checks import listed
from lmsearch.errors import InputError, LimitError

BOS: Final = Marker.BOS
EOS: Final = Marker.EOS
MARKER_WORDS = (BOS.value, EOS.value)  # As files spell them.
BATCH_SIZE = 4096
MOST_COUNTED_WORDS = 10_000  # Of a sentence that is too long.

_WORD = re.compile(r"[^ \t\r\n]+")

Token = str | Marker
Sentence = str | Iterable[str]
"""Words separated by spaces, or the words themselves."""


def checked_word(word: object) -> str:
    if not isinstance(word, str):
        raise TypeError(f"expected a word, not {word!r}")
    word = str.__str__(word)  # Plain, even if it was NumPy's kind of string.
    if not is_word(word):
        raise InputError(f"{word!r} is not one word: it is empty or holds white space")
    return word


def words_of(sentence: Sentence) -> tuple[str, ...]:
    if isinstance(sentence, str):
        return tuple(split_words(str.__str__(sentence)))
    return tuple(map(checked_word, sentence))


def first_words(sentence: Sentence, most: int = MOST_COUNTED_WORDS + 1) -> tuple[str, ...]:
    """By default, enough to show that a sentence is too long. The rest is never split."""
    if not isinstance(sentence, str):
        return words_of(islice(sentence, most))
    if len(sentence) <= most:
        return words_of(sentence)
    return tuple(word[0] for word in islice(_WORD.finditer(sentence), most))


def words_within(sentence: Sentence, limit: int) -> tuple[str, ...]:
    words = first_words(sentence)
    check_length(len(words), limit)
    return words


def check_length(words: int, limit: int) -> None:
    if words > limit:
        count = f"{words:,}" if words <= MOST_COUNTED_WORDS else f"more than {MOST_COUNTED_WORDS:,}"
        raise LimitError(f"the sentence has {count} words, over the limit of {limit:,}")


def text_of(sentence: Sentence) -> str:
    return str.__str__(sentence) if isinstance(sentence, str) else " ".join(words_of(sentence))


def text_batches(sentences: Iterable[Sentence]) -> Iterator[tuple[str, ...]]:
    """Sentences as plain strings, enough at a time to be worth handing to a thread."""
    if isinstance(sentences, str):
        raise TypeError("expected several sentences, not one string")
    remaining = iter(sentences)
    while batch := [s if type(s) is str else text_of(s) for s in islice(remaining, BATCH_SIZE)]:
        yield tuple(batch)


def checked_references(references: Iterable[str | Iterable[str]]) -> list[list[str]]:
    """Each sentence's, less any that is blank."""
    if isinstance(references, str):
        raise TypeError("expected a reference for each forest, not one string")
    checked = []
    for given in listed(references, "references"):
        texts = [given] if isinstance(given, str) else listed(given, "references")
        for wrong in (text for text in texts if not isinstance(text, str)):
            raise TypeError(f"expected a reference as text, not {wrong!r}")
        checked.append([str.__str__(text) for text in texts if text.split()])
    return checked


def check_markers(tokens: Sequence[object]) -> None:
    if BOS in tokens[1:] or EOS in tokens[:-1]:
        raise InputError("ls.BOS can only come first, and ls.EOS last")


def escape_brackets(word: str) -> str:
    """As the Penn Treebank spells round brackets, so that a word cannot open or close a node."""
    return word.replace("(", "-LRB-").replace(")", "-RRB-")
