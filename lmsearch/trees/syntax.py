"""Penn bracket notation."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from lmsearch._fast.core import Lines
from lmsearch.errors import FormatError

MAX_DEPTH = 100_000

_TOKEN = re.compile(r"[()]|[^() \t\r\n]+")  # Other white space can be part of a word.
_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ANY_ESCAPE = re.compile("|".join(_ESCAPES), re.IGNORECASE)
_ROUND_ESCAPE = re.compile("-LRB-|-RRB-")


class Scanned(NamedTuple):
    line: int  # Where the tree starts.
    words: list[str]
    tags: list[str]
    brackets: list[list[Any]]


def unescape(word: str) -> str:
    return _ROUND_ESCAPE.sub(lambda match: _ESCAPES[match[0]], word) if "RB-" in word else word


def plain(word: str) -> str:
    """The word with every kind of bracket as itself."""
    return _ANY_ESCAPE.sub(lambda match: _ESCAPES[match[0].upper()], word)


def scan_trees(lines: Lines, *, failures: bool = False) -> Iterator[Scanned]:
    """Each tree as soon as it closes, however it is spread over lines.

    With `failures`, a tree may have no words at all, as `(())` and `(ROOT)` have none.
    """
    scanner = _Scanner(lines, failures)
    for line in lines:
        for token in _TOKEN.findall(line):
            if token == "(":
                scanner.open()
            elif token != ")":
                scanner.read_text(token)
            elif scanner.close():
                yield scanner.tree
    if scanner.unclosed:
        raise FormatError(lines.path, scanner.tree.line, "the tree that starts here never closes")


class _Scanner:
    def __init__(self, lines: Lines, failures: bool) -> None:
        self.tree = Scanned(0, [], [], [])
        self.unclosed: list[list[Any]] = []
        self._lines, self._failures = lines, failures
        self._hollow: FormatError | None = None  # An empty node's error, should a word follow.
        self._texts: list[str] | None = None  # Of the last node, while it has no children.

    def open(self) -> None:
        if not self.unclosed:
            self.tree, self._hollow = Scanned(self._lines.number, [], [], []), None
        elif self._texts is not None:
            self.unclosed[-1][0] = self._label([text for text in self._texts if text.strip()])
        if len(self.unclosed) == MAX_DEPTH:
            raise self._lines.error(f"the tree nests deeper than the limit of {MAX_DEPTH:,}")
        self.unclosed.append(["", len(self.tree.words), 0])
        self.tree.brackets.append(self.unclosed[-1])
        self._texts = []

    def read_text(self, text: str) -> None:
        if self._texts is not None:
            self._texts.append(text)
        elif text.strip():
            raise self._stray(text)

    def close(self) -> bool:
        """True if that ends the tree."""
        if not self.unclosed:
            raise self._lines.error("a closing bracket too many; remove it")
        node, texts, self._texts = self.unclosed.pop(), self._texts, None
        if texts is not None:
            self.tree.brackets.pop()
            self._read_leaf(texts)
        node[2] = len(self.tree.words)
        return not self.unclosed

    def _read_leaf(self, texts: list[str]) -> None:
        if len(texts) != 2 or not texts[0].strip():
            error = self._lines.error(f"expected (TAG word), found ({' '.join(texts)[:60]})")
            if not self._failures or self.tree.words or len(texts) > 1:
                raise error
            self._hollow = self._hollow or error
        elif self._hollow:
            raise self._hollow
        else:
            self.tree.tags.append(self._label(texts[:1]))
            self.tree.words.append(unescape(texts[1]))

    def _label(self, texts: list[str]) -> str:
        parts = " ".join(texts).split()
        if len(parts) > 1:
            raise self._stray(parts[1])
        return "".join(parts)

    def _stray(self, text: str) -> FormatError:
        place = "has no tag of its own" if self.unclosed else "lies outside any tree"
        return self._lines.error(f"{text[:60]!r} {place}")
