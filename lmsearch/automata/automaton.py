"""What compiled intersection asks of an automaton."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from lmsearch._fast.forest import FIRST_OWN_WORD


class Move(NamedTuple):
    state: int
    marks: int = 0  # A bit for each required term that it completes.
    bonus: float = 0.0


class Automaton(Protocol):
    """Deterministic. It reads its own words' symbols, `OTHER_WORD`, and last `END_OF_SENTENCE`."""

    symbols: dict[str, int]
    start: int
    home: int  # The state that stands for any other, wherever no telling symbol can come next.
    all_marks: int  # That a sentence must have.
    counts_other_words: bool  # Whether two in a row can have another effect than one.
    bars_other_words: bool  # In every state.
    # If it only finds phrases, and so goes home on any other word: the symbols after their first.
    continuing: set[int] | None

    def move(self, state: int, symbol: int) -> Move | None:
        """None if the symbol is barred."""

    def allowed(self, state: int) -> Iterable[int] | None:
        """The symbols that it may not bar, or None for all."""

    def telling(self, state: int) -> Iterable[int] | None:
        """The symbols on which it may move otherwise than `home` does, or None for all."""


def symbols_for(words: Iterable[str]) -> dict[str, int]:
    return {word: symbol for symbol, word in enumerate(dict.fromkeys(words), FIRST_OWN_WORD)}
