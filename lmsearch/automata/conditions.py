"""The parts of a target. Each prints as the call that makes it."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

Words = tuple[str, ...]


class Wildcard(Enum):
    ANY = "any word"

    def __repr__(self) -> str:
        return "ANY"


Label = str | Wildcard | None  # None is an empty arc.
Arc = tuple[int, int, Label, float]  # From, to, the label and the bonus.


@dataclass(frozen=True)
class Required:
    phrases: tuple[Words, ...]  # Any one will do.

    def __repr__(self) -> str:
        return f"require({_quoted(*self.phrases)})"


@dataclass(frozen=True)
class Listed:
    """A phrase that is rewarded or banned."""

    phrase: Words
    bonus: float | None  # For each use. None bans it.

    def __repr__(self) -> str:
        phrase = _quoted(self.phrase)
        return f"ban({phrase})" if self.bonus is None else f"reward({{{phrase}: {self.bonus:g}}})"


@dataclass(frozen=True)
class Accepted:
    """A weighted acceptor. Each empty arc leads to a higher state."""

    name: str
    arcs: tuple[Arc, ...]
    finals: tuple[tuple[int, float], ...]  # Each state with its bonus.
    start: int = 0
    has_one_string: bool = False

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True, eq=False)
class Glossary:
    """It becomes rules and required phrases once the source is known."""

    entries: dict[Words, tuple[Words, ...]]
    longest: int  # Of its source phrases.

    def __repr__(self) -> str:
        return f"glossary(<{len(self.entries):,} terms>)"


Condition = Required | Listed | Accepted | Glossary


def chain(name: str, words: Words, is_open: tuple[bool, bool]) -> Accepted:
    """Accepts the words, with any others before them and after them if that end is open."""
    arcs: list[Arc] = [(n, n + 1, word, 0.0) for n, word in enumerate(words)]
    ends = (state for state, opens in zip((0, len(words)), is_open, strict=True) if opens)
    arcs += [(state, state, Wildcard.ANY, 0.0) for state in ends]
    name = f"{name}({_quoted(words)})"
    return Accepted(name, tuple(arcs), ((len(words), 0.0),), has_one_string=not any(is_open))


def any_of(sentences: Iterable[Words]) -> Accepted:
    """A trie."""
    states: dict[tuple[int, str], int] = {}
    finals = []
    for words in sentences:
        state = 0
        for word in words:
            state = states.setdefault((state, word), len(states) + 1)
        finals.append((state, 0.0))
    arcs = tuple((start, end, word, 0.0) for (start, word), end in states.items())
    return Accepted(f"<one of {len(finals):,} sentences>", arcs, tuple(finals))


def _quoted(*phrases: Words) -> str:
    return ", ".join(repr(" ".join(words)) for words in phrases)
