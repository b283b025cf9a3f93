"""Finds the conditions that are to blame when a target cannot be met."""

from collections.abc import Callable
from contextlib import suppress
from itertools import combinations, takewhile
from math import comb

from lmsearch.automata.conditions import Condition, Listed
from lmsearch.automata.products import Intersector
from lmsearch.automata.target import Unsatisfiable, target_of
from lmsearch.errors import LimitError

MOST_SETS = 100  # Of one size, that are all tried.

Conditions = list[Condition]


def blame(intersector: Intersector, conditions: Conditions) -> Unsatisfiable:
    """It names a smallest set if there are few to try, and else one with nothing to spare."""
    culprits = _small_conflict(intersector, conditions)
    if culprits is None:
        culprits = _needed(intersector.can_meet, [], _suspects(conditions))
    return Unsatisfiable(tuple(target_of([culprit]) for culprit in culprits))


def has_small_conflict(intersector: Intersector, conditions: Conditions) -> bool:
    """Many terms can be too many to intersect at once, though one or two of them are to blame."""
    with suppress(LimitError):
        return _small_conflict(intersector, conditions) is not None
    return False


def _suspects(conditions: Conditions) -> Conditions:
    return [c for c in dict.fromkeys(conditions) if not isinstance(c, Listed) or c.bonus is None]


def _small_conflict(intersector: Intersector, conditions: Conditions) -> Conditions | None:
    suspects = _suspects(conditions)
    sizes = takewhile(lambda size: comb(len(suspects), size) <= MOST_SETS, range(len(suspects) + 1))
    sets = (list(some) for size in sizes for some in combinations(suspects, size))
    return next((some for some in sets if not intersector.can_meet(some)), None)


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
