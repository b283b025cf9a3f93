"""What a target makes of a whole sentence, worked out from its words alone."""

import math
from collections.abc import Iterable

from lmsearch.automata.conditions import Accepted, Condition, Listed, Required, Wildcard, Words
from lmsearch.errors import InputError


def bonus_of(words: Words, conditions: Iterable[Condition]) -> float:
    """It is -inf if they do not meet the conditions."""
    return sum(_bonus(words, condition) for condition in conditions)


def _bonus(words: Words, condition: Condition) -> float:
    if isinstance(condition, Required):
        return 0.0 if any(_uses(words, phrase) for phrase in condition.phrases) else -math.inf
    if isinstance(condition, Listed):
        uses = _uses(words, condition.phrase)
        return uses and uses * (-math.inf if condition.bonus is None else condition.bonus)
    if isinstance(condition, Accepted):
        return _best_path(words, condition)
    raise InputError("a glossary depends on the source, which a derivation does not hold")


def _uses(words: Words, phrase: Words) -> int:
    return sum(words[start : start + len(phrase)] == phrase for start in range(len(words)))


def _best_path(words: Words, acceptor: Accepted) -> float:
    """Viterbi, over a position in the words and a state."""
    best = {(0, acceptor.start): 0.0}
    arcs = sorted(acceptor.arcs, key=lambda arc: arc[0])  # As empty arcs run.
    for position in range(len(words) + 1):
        for start, end, label, bonus in arcs:
            is_next = position < len(words) and label in (words[position], Wildcard.ANY)
            if (position, start) in best and (label is None or is_next):
                place = position + is_next, end
                best[place] = max(best.get(place, -math.inf), best[position, start] + bonus)
    return max(best.get((len(words), state), -math.inf) + bonus for state, bonus in acceptor.finals)
