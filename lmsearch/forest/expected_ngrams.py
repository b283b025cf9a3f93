"""How often a random derivation is expected to hold some n-grams, worked out exactly.

The children of an edge are independent. So the n-grams that cross from one to the next follow from
three distributions of each cell: how its words start, how they end and, if short, what they are.
"""

from collections import defaultdict
from collections.abc import Container, Sequence
from functools import cache
from typing import NamedTuple

from lmsearch.forest.forest import Forest, contents_of
from lmsearch.forest.posteriors import Posteriors

Ngram = tuple[str, ...]
Chances = dict[Ngram, float]

NEGLIGIBLE = 1e-9  # Edges with a smaller posterior are skipped.


class Ends(NamedTuple):
    starts: Chances
    ends: Chances
    wholes: Chances


def expected_counts(
    forest: Forest, posteriors: Posteriors, wanted: Container[Ngram], order: int
) -> tuple[Chances, float]:
    """Those of `wanted`, which must hold every part of each, and the expected number of words."""
    graph, counter = contents_of(forest).graph, _Counter(wanted, order)
    uses_of_edges, by_cell = iter(posteriors.edges.tolist()), []
    target_of = cache(lambda rule: graph.rule(rule)[0])
    for cell, cell_uses in enumerate(posteriors.cells.tolist()):
        by_cell.append(Ends(defaultdict(float), defaultdict(float), defaultdict(float)))
        for rules, children in graph.bundles_of(cell):
            for rule, uses in zip(rules, uses_of_edges, strict=False):
                if uses > NEGLIGIBLE:
                    parts = [
                        by_cell[children[i]] if isinstance(i, int) else i for i in target_of(rule)
                    ]
                    _mix(by_cell[cell], counter.count(parts, uses), uses / cell_uses)
    return counter.counts, counter.words


class _Counter:
    def __init__(self, wanted: Container[Ngram], order: int) -> None:
        self.counts: Chances = defaultdict(float)
        self.words = 0.0
        self._wanted, self._order = wanted, order

    def count(self, parts: Sequence[object], uses: float) -> Ends:
        """Counts the n-grams that an edge makes, and gives its own ends."""
        joined = Ends({}, {}, {(): 1.0})
        for part in parts:
            if isinstance(part, str):
                self.words += uses
                self.counts[part,] += uses
                word: Chances = {(part,): 1.0} if (part,) in self._wanted else {}
                part = Ends(word, word, word)
            if isinstance(part, Ends):
                for ngram, chance in self._pairs(joined.ends, part.starts, self._order, {}).items():
                    self.counts[ngram] += uses * chance
                joined = Ends(
                    self._pairs(joined.wholes, part.starts, self._order - 1, joined.starts),
                    self._pairs(joined.ends, part.wholes, self._order - 1, part.ends),
                    self._pairs(joined.wholes, part.wholes, self._order - 2, {}),
                )
        return joined

    def _pairs(self, first: Chances, second: Chances, longest: int, others: Chances) -> Chances:
        """`others`, and the wanted n-grams that are one of `first` and then one of `second`."""
        found = dict(others)
        for left, left_chance in first.items():
            for right, right_chance in second.items():
                ngram = left + right
                if len(ngram) <= longest and (not ngram or ngram in self._wanted):
                    found[ngram] = found.get(ngram, 0.0) + left_chance * right_chance
        return found


def _mix(cell: Ends, edge: Ends, share: float) -> None:
    for total, chances in zip(cell, edge, strict=True):
        for ngram, chance in chances.items():
            total[ngram] += share * chance
