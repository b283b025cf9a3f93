"""Finds the conditions that are to blame when a target cannot be met."""

from collections.abc import Callable
from itertools import combinations
from math import comb

from lmsearch.automata.conditions import Condition, Listed
from lmsearch.automata.products import Intersector
from lmsearch.automata.target import Unsatisfiable, target_of

MOST_SETS = 200  # Of one size, that are all tried.

Conditions = list[Condition]


def blame(intersector: Intersector, conditions: Conditions) -> Unsatisfiable:
    """It names a smallest set if there are few to try, and else one with nothing to spare."""
    suspects = [
        c for c in dict.fromkeys(conditions) if not isinstance(c, Listed) or c.bonus is None
    ]
    small_sets = (
        list(some)
        for size in range(len(suspects) + 1)
        if all(comb(len(suspects), fewer) <= MOST_SETS for fewer in range(size + 1))
        for some in combinations(suspects, size)
    )
    culprits = next((some for some in small_sets if not intersector.can_meet(some)), None)
    if culprits is None:
        culprits = _needed(intersector.can_meet, [], suspects)
    return Unsatisfiable(tuple(target_of([culprit]) for culprit in culprits))


def _needed(
    can_meet: Callable[[Conditions], bool], kept: Conditions, suspects: Conditions
) -> Conditions:
    """QuickXplain (Junker, 2004). `kept` can be met, but not with all the suspects."""
    if len(suspects) == 1:
        return suspects
    first, second = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
    if not can_meet(kept + first):
        return _needed(can_meet, kept, first)
    later = _needed(can_meet, kept + first, second)
    return (_needed(can_meet, kept + later, first) if can_meet(kept + later) else []) + later
