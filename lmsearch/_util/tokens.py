"""Words and sentence markers."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Final

from lmsearch._fast.core import Marker, is_word, split_words
from lmsearch.errors import InputError

BOS: Final = Marker.BOS
EOS: Final = Marker.EOS
BATCH_SIZE = 4096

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


def text_of(sentence: Sentence) -> str:
    return str.__str__(sentence) if isinstance(sentence, str) else " ".join(words_of(sentence))


def text_batches(sentences: Iterable[Sentence]) -> Iterator[tuple[str, ...]]:
    """Sentences as plain strings, enough at a time to be worth handing to a thread."""
    if isinstance(sentences, str):
        raise TypeError("expected several sentences, not one string")
    remaining = iter(sentences)
    while batch := [s if type(s) is str else text_of(s) for s in islice(remaining, BATCH_SIZE)]:
        yield tuple(batch)


def check_markers(tokens: Sequence[object]) -> None:
    if BOS in tokens[1:] or EOS in tokens[:-1]:
        raise InputError("ls.BOS can only come first, and ls.EOS last")


def escape_brackets(word: str) -> str:
    """As the Penn Treebank spells round brackets, so that a word cannot open or close a node."""
    return word.replace("(", "-LRB-").replace(")", "-RRB-")
