"""`Acceptor`."""

from collections.abc import Hashable, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import islice
from typing import Any

from lmsearch._util.checks import finite
from lmsearch._util.tokens import checked_word
from lmsearch.automata.conditions import Accepted, Label, Wildcard
from lmsearch.automata.target import MAX_ARCS, Target, check_size
from lmsearch.errors import InputError

GivenArc = tuple[Hashable, Hashable, Label, float]


class Acceptor(Target):
    """The output must be the words of some path, and gains the bonuses of the best such path.

    It may have cycles, but none of empty arcs alone, and it need not be deterministic.

    Parameters
    ----------
    arcs : iterable of tuple
        Each is `(start, end, word)` or `(start, end, word, bonus)`. The word None is an empty arc,
        and `ANY` is any word.
    start : hashable
        The state where paths begin.
    final : hashable, iterable or mapping
        The state where they end, several such states, or a bonus for each.
    """

    def __init__(self, arcs: Iterable[tuple[Any, ...]], start: Hashable, final: Any) -> None:
        given = list(islice(arcs, MAX_ARCS + 1))
        check_size(len(given))
        checked = list(map(_checked_arc, given))
        number = _numbered_states(checked, start)
        numbered = tuple((number[a], number[b], label, bonus) for a, b, label, bonus in checked)
        finals = tuple((number[state], bonus) for state, bonus in _finals(final, number).items())
        name = f"Acceptor(<{len(numbered):,} arcs>)"
        self._conditions = (Accepted(name, numbered, finals, number[start]),)


def _checked_arc(arc: Any) -> GivenArc:
    if not isinstance(arc, tuple | list) or len(arc) not in (3, 4):
        raise TypeError(f"expected (start, end, word) or (start, end, word, bonus), not {arc!r}")
    start, end, word, bonus = (*arc, 0.0)[:4]
    label = word if word is None or word is Wildcard.ANY else checked_word(word)
    return start, end, label, finite(bonus, "an arc's bonus")


def _numbered_states(arcs: list[GivenArc], start: Hashable) -> dict[Hashable, int]:
    """So that each empty arc leads to a higher number."""
    sorter: TopologicalSorter[Hashable] = TopologicalSorter({start: ()})
    for source, end, label, _ in arcs:
        sorter.add(source)
        sorter.add(end, *[source] * (label is None))
    try:
        return {state: number for number, state in enumerate(sorter.static_order())}
    except CycleError as error:
        raise InputError(f"empty arcs run in a cycle, through {error.args[1][0]!r}") from None


def _finals(final: Any, states: Mapping[Hashable, int]) -> dict[Hashable, float]:
    is_one = isinstance(final, str) or not isinstance(final, Iterable)
    several = [final] if is_one or (isinstance(final, Hashable) and final in states) else final
    bonuses = several if isinstance(several, Mapping) else dict.fromkeys(several, 0.0)
    for stray in (state for state in bonuses if state not in states):
        raise InputError(f"the final state {stray!r} is on no arc")
    if not bonuses:
        raise InputError("an acceptor needs a final state")
    return {state: finite(bonuses[state], "a final state's bonus") for state in bonuses}
