"""Finds many phrases at once, with the automaton of Aho and Corasick (1975)."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lmsearch._fast.forest import END_OF_SENTENCE, OTHER_WORD
from lmsearch.automata.automaton import Move, symbols_for
from lmsearch.automata.conditions import Listed, Required, Words
from lmsearch.errors import LimitError

MAX_JOINT_TERMS = 64


@dataclass
class _Node:
    """A prefix of a phrase, with the effect of all the phrases that end it."""

    children: dict[int, int] = field(default_factory=dict)
    suffix: int = 0  # Its longest that is a node too.
    marks: int = 0
    bonus: float = 0.0
    is_banned: bool = False


class PhraseAutomaton:
    """A state is the longest end of the words so far that a phrase could go on from."""

    start = home = 0
    counts_other_words = bars_other_words = False

    def __init__(self, required: Sequence[Required], listed: Sequence[Listed]) -> None:
        if len(required) > MAX_JOINT_TERMS:
            raise LimitError(f"over {MAX_JOINT_TERMS} required terms compete for the same words")
        phrases = [phrase for term in required for phrase in term.phrases]
        phrases += [condition.phrase for condition in listed]
        self.symbols = symbols_for(word for phrase in phrases for word in phrase)
        self.continuing: set[int] | None = {self.symbols[w] for p in phrases for w in p[1:]}
        self.all_marks, self._nodes = (1 << len(required)) - 1, [_Node()]
        for number, term in enumerate(required):
            for phrase in term.phrases:
                self._add(phrase).marks |= 1 << number
        for condition in listed:
            node = self._add(condition.phrase)
            node.is_banned |= condition.bonus is None
            node.bonus += condition.bonus or 0.0
        self._link_suffixes()

    def move(self, state: int, symbol: int) -> Move | None:
        if symbol == END_OF_SENTENCE:
            return Move(self.home)
        state = self._following(state, symbol)
        reached = self._nodes[state]
        while state and not self._nodes[state].children:
            state = self._nodes[state].suffix
        return None if reached.is_banned else Move(state, reached.marks, reached.bonus)

    def bonus_of(self, words: Words) -> float | None:
        """None if they hold a banned phrase."""
        state, bonus = self.start, 0.0
        for word in words:
            if (move := self.move(state, self.symbols.get(word, OTHER_WORD))) is None:
                return None
            state, bonus = move.state, bonus + move.bonus
        return bonus

    def allowed(self, state: int) -> None:
        return None

    def telling(self, state: int) -> Iterator[int]:
        while state:
            yield from self._nodes[state].children
            state = self._nodes[state].suffix

    def _add(self, phrase: Words) -> _Node:
        node = self._nodes[0]
        for word in phrase:
            child = node.children.setdefault(self.symbols[word], len(self._nodes))
            if child == len(self._nodes):
                self._nodes.append(_Node())
            node = self._nodes[child]
        return node

    def _link_suffixes(self) -> None:
        """Shorter prefixes first."""
        waiting = deque(self._nodes[0].children.values())
        while waiting:
            node = self._nodes[waiting.popleft()]
            suffix = self._nodes[node.suffix]
            node.marks, node.bonus = node.marks | suffix.marks, node.bonus + suffix.bonus
            node.is_banned |= suffix.is_banned
            for symbol, child in node.children.items():
                self._nodes[child].suffix = self._following(node.suffix, symbol)
                waiting.append(child)

    def _following(self, state: int, symbol: int) -> int:
        while state and symbol not in self._nodes[state].children:
            state = self._nodes[state].suffix
        return self._nodes[state].children.get(symbol, 0)
