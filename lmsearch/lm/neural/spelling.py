"""From a decoder's words to a model's subword pieces.

A decoder's words are tokenised and often lower-cased, and a model has learnt from raw text. So the
*bridge* joins words as Moses's detokeniser does, and offers each lower-case word with capitals too.
"""

import operator
import threading
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Any

from lmsearch._util.extras import import_extra

KEPT_WORDS = 1 << 17  # Whose pieces are remembered.
PLAIN_WORD, PLURAL = "a", "as"  # They stand for all words that are joined alike.
FIRST_OTHER_SCRIPT = "\u0530"  # Latin, Greek and Cyrillic come before it, and all take spaces.
APOSTROPHES = frozenset(["'", "&apos;"])
QUOTES = APOSTROPHES | {'"', "`", "„", "“", "”", "&quot;"}
ANCHORS = ("the", "1", "(", "|")  # Text that is unlikely to share a piece with what follows it.

# What the spelling of the next word depends on: any open quotes, and then the last word.
Context = tuple[str, ...]
Tokens = tuple[int, ...]


class Speller:
    """`language` is None for no bridge. Threads can share one."""

    def __init__(self, tokenizer: Any, language: str | None, is_target: bool) -> None:
        self._tokenizer, self._side = tokenizer, "text_target" if is_target else "text"
        self._joiner = None if language is None else _detokenizer(language)
        self.lock = threading.Lock()  # A tokenizer changes its own settings as it runs.
        self.spellings = lru_cache(KEPT_WORDS)(self._spellings)

    def after(self, context: Context, word: str) -> Context:
        if self._joiner is None:
            return (PLAIN_WORD,)
        quotes = set(context[:-1]) ^ (QUOTES & set(context[-1:]))
        if word in APOSTROPHES and context[-1:] == (PLURAL,) and not quotes & APOSTROPHES:
            word = PLAIN_WORD  # It marks a possessive, and opens nothing.
        if word.isalnum() and word < FIRST_OTHER_SCRIPT:
            word = PLURAL if word.endswith("s") else PLAIN_WORD
        return *sorted(quotes), word

    def _spellings(self, context: Context, word: str, recases: bool) -> tuple[Tokens, ...]:
        text = self._text(context, word)
        forms = [text, *(_capitalised(text) if recases and text.islower() else ())]
        return tuple(dict.fromkeys(self._pieces(context, form) for form in dict.fromkeys(forms)))

    def _text(self, context: Context, word: str) -> str:
        """With the space before it, if it has one."""
        is_plain = word.isalpha() and word < FIRST_OTHER_SCRIPT
        if self._joiner is None or (is_plain and context in ((), (PLAIN_WORD,), (PLURAL,))):
            return " " * bool(context) + word
        words = [part for before in context for part in (PLAIN_WORD, before)]
        before, both = (self._joiner.detokenize(some) for some in (words, [*words, word]))
        return str(both[common_length(before, both) :])

    def _pieces(self, context: Context, text: str) -> Tokens:
        """Tokenizers differ in what a leading space does, but agree on text that follows more."""
        if not context:
            return self._tokens(text)
        for anchor in (context[-1], *ANCHORS):
            before, both = self._tokens(anchor), self._tokens(anchor + text)
            if both[: len(before)] == before:
                return both[len(before) :]
        return self._tokens(text)

    def _tokens(self, text: str) -> Tokens:
        plain = {"add_special_tokens": False, "split_special_tokens": True}
        with self.lock:
            return tuple(self._tokenizer(**{self._side: text}, **plain).input_ids)


def common_length(one: Sequence[object], other: Sequence[object]) -> int:
    """Of their longest common prefix."""
    return sum(takewhile(bool, map(operator.eq, one, other)))


def raw_text(words: list[str], language: str) -> str:
    """A whole sentence. One that is all in lower case gets a capital at its start."""
    text: str = _detokenizer(language).detokenize(words)
    return text.capitalize() if text.islower() else text


@lru_cache
def _detokenizer(language: str) -> Any:
    return import_extra("sacremoses", "neural").MosesDetokenizer(language)


def _capitalised(text: str) -> list[str]:
    """As in `Well-known` and `T-Shirt`."""
    word, space = text.lstrip(), text[: len(text) - len(text.lstrip())]
    return [space + word.capitalize(), space + "-".join(map(str.capitalize, word.split("-")))]
