"""Words and sentence markers."""

from collections.abc import Iterable, Sequence
from typing import Final

from lmsearch._fast.text import Marker, is_word, split_words
from lmsearch.errors import InputError

BOS: Final = Marker.BOS
EOS: Final = Marker.EOS

Token = str | Marker
Sentence = str | Iterable[str]
"""Words separated by spaces, or the words themselves."""


def checked_word(word: object) -> str:
    if not isinstance(word, str):
        raise TypeError(f"expected a word, not {word!r}")
    if not is_word(word):
        raise InputError(f"{word!r} is not one word: it is empty or holds white space")
    return str.__str__(word)  # Plain, even if it was NumPy's kind of string.


def words_of(sentence: Sentence) -> tuple[str, ...]:
    if isinstance(sentence, str):
        return tuple(split_words(str.__str__(sentence)))
    return tuple(map(checked_word, sentence))


def check_markers(tokens: Sequence[object]) -> None:
    if BOS in tokens[1:] or EOS in tokens[:-1]:
        raise InputError("ls.BOS can only come first, and ls.EOS last")
