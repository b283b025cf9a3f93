"""The neural backend for one input, or for none: words after a first piece."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmsearch.lm.neural.pieces import Piece
from lmsearch.lm.neural.source import END
from lmsearch.lm.neural.spelling import Context, Speller, Tokens

CASE_MARGIN = 2.0  # In nats. A casing is tried only if its first piece is this near the best's.
MOST_CASINGS = 3

Read = Callable[[Sequence[Piece]], list[Any]]


class State(NamedTuple):
    piece: Piece  # The last so far.
    scores: Any  # The natural-log distribution after it.
    context: Context


@dataclass(frozen=True)
class Sentences:
    """Of a word's casings, the likeliest stands for it from then on."""

    read: Read
    speller: Speller
    start: Callable[[], State]
    ends: tuple[Tokens, ...]  # Each of one token.
    recases: bool

    def extend(self, pairs: Sequence[tuple[State, str]]) -> list[tuple[float, State]]:
        grown: dict[tuple[Piece, int], Piece] = {}
        paths = [
            [_grow(state.piece, tokens, grown) for tokens in self._likely(state, word)]
            for state, word in pairs
        ]
        asked = (some for some, (_, word) in zip(paths, pairs, strict=True) if word != END)
        new = list(dict.fromkeys(piece for some in asked for path in some for piece in path[1:]))
        scores = {state.piece: state.scores for state, _ in pairs}
        scores.update(zip(new, self.read(new), strict=True))
        answers = []
        for (state, word), some in zip(pairs, paths, strict=True):
            totals = [sum(float(scores[a][b.token]) for a, b in pairwise(path)) for path in some]
            last = some[totals.index(max(totals))][-1]
            after = State(last, scores.get(last), self.speller.after(state.context, word))
            answers.append((max(totals) / math.log(10), state if last is state.piece else after))
        return answers

    def guess(self, states: Sequence[State], words: Sequence[str]) -> Any:
        """Each word's first piece, which costs no pass of the network."""
        firsts = {c: self._first_tokens(c, words) for c in {state.context for state in states}}
        rows = [
            np.where(tokens[:, 0] < 0, 0, state.scores[tokens].max(axis=1))
            for state in states
            for tokens in [firsts[state.context]]
        ]
        return np.array(rows) / np.float32(math.log(10))

    def _first_tokens(self, context: Context, words: Sequence[str]) -> NDArray[np.int64]:
        """By word and casing. A word with no pieces has -1."""
        firsts = ([t[0] if t else -1 for t in self._spellings(context, word)] for word in words)
        return np.array([(some * MOST_CASINGS)[:MOST_CASINGS] for some in firsts])

    def _spellings(self, context: Context, word: str) -> tuple[Tokens, ...]:
        return self.ends if word == END else self.speller.spellings(context, word, self.recases)

    def _likely(self, state: State, word: str) -> Sequence[Tokens]:
        if len(spellings := self._spellings(state.context, word)) == 1 or not all(spellings):
            return spellings[:1]
        least = max(state.scores[tokens[0]] for tokens in spellings) - CASE_MARGIN
        return [tokens for tokens in spellings if state.scores[tokens[0]] >= least]


def _grow(start: Piece, tokens: Tokens, grown: dict[tuple[Piece, int], Piece]) -> list[Piece]:
    path = [start]
    for token in tokens:
        if (path[-1], token) not in grown:
            grown[path[-1], token] = path[-1].followed_by(token)
        path.append(grown[path[-1], token])
    return path
