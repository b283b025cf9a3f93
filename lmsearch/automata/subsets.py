"""Makes an acceptor deterministic by the weighted subset construction (Mohri, 1997).

Only the subsets that a forest reaches are made, so it ends even where the whole would not.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator

from lmsearch._fast.forest import END_OF_SENTENCE, OTHER_WORD
from lmsearch.automata.automaton import Move, symbols_for
from lmsearch.automata.conditions import Accepted, Label, Wildcard
from lmsearch.errors import LimitError

MAX_SUBSETS = 100_000
DIGITS = 10  # Subsets are the same if their bonuses agree this far.

Subset = dict[int, float]  # By state, how far the best path to it lies behind the best of all.


class SubsetAutomaton:
    """For one thread."""

    all_marks = 0
    continuing: set[int] | None = None

    def __init__(self, acceptor: Accepted) -> None:
        self.symbols = symbols_for(arc[2] for arc in acceptor.arcs if isinstance(arc[2], str))
        labels: dict[Label, int | None] = {None: None, Wildcard.ANY: OTHER_WORD}
        labels.update(self.symbols.items())
        # By state and then symbol, where an arc for any word is under OTHER_WORD.
        self._arcs: dict[int, dict[int | None, list[tuple[int, float]]]] = defaultdict(dict)
        for start, end, label, bonus in acceptor.arcs:
            self._arcs[start].setdefault(labels[label], []).append((end, bonus))
        for state, bonus in acceptor.finals:
            self._arcs[state][END_OF_SENTENCE] = [(state, bonus)]
        wild = [arc for arc in acceptor.arcs if arc[2] is Wildcard.ANY]
        self.bars_other_words = not wild
        self.counts_other_words = any(start != end or bonus for start, end, _, bonus in wild)
        self._subsets: list[Subset] = []
        self._numbers: dict[frozenset[tuple[int, float]], int] = {}
        self.start = self.home = self._number(self._closed({acceptor.start: 0.0}))

    def move(self, state: int, symbol: int) -> Move | None:
        reached: Subset = {}
        for source, behind in self._subsets[state].items():
            arcs = self._arcs[source]
            wild = arcs.get(OTHER_WORD, []) if symbol not in (OTHER_WORD, END_OF_SENTENCE) else []
            for end, bonus in arcs.get(symbol, []) + wild:
                reached[end] = max(reached.get(end, -math.inf), behind + bonus)
        if not reached:
            return None
        if symbol == END_OF_SENTENCE:
            return Move(self.home, 0, max(reached.values()))
        best = max(self._closed(reached).values())
        return Move(self._number({end: bonus - best for end, bonus in reached.items()}), 0, best)

    def allowed(self, state: int) -> Iterator[int] | None:
        leaving = [self._arcs[source] for source in self._subsets[state]]
        if any(OTHER_WORD in arcs for arcs in leaving):
            return None
        return (symbol for arcs in leaving for symbol in arcs if symbol is not None)

    def telling(self, state: int) -> None:
        return None

    def _closed(self, subset: Subset) -> Subset:
        """Adds to it all that empty arcs lead to."""
        waiting = sorted(subset)
        while waiting:
            start = heapq.heappop(waiting)
            for end, bonus in self._arcs[start].get(None, ()):
                if end not in subset:
                    heapq.heappush(waiting, end)
                subset[end] = max(subset.get(end, -math.inf), subset[start] + bonus)
        return subset

    def _number(self, subset: Subset) -> int:
        key = frozenset((state, round(behind, DIGITS)) for state, behind in subset.items())
        if key not in self._numbers:
            if len(self._subsets) == MAX_SUBSETS:
                raise LimitError(f"the acceptor reaches over {MAX_SUBSETS:,} sets of states")
            self._numbers[key] = len(self._subsets)
            self._subsets.append(subset)
        return self._numbers[key]
