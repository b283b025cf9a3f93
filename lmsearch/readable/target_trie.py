"""A forest's cells as tries over their edges' target sides, which grow as search needs them."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import lmsearch as ls
from lmsearch.readable.junctions import ALLOWANCE, SILENT, Estimates

MOST_ADVANCE = 7


class Symbol(NamedTuple):
    item: Any  # A token or a cell.
    advance: int = 0  # How many positions a token moves the search on.


@dataclass(eq=False)
class Node:
    """Its scores are the best of its edges' estimates of all that they have left."""

    before: float = -math.inf  # The symbol that leads here.
    after: float = -math.inf
    children: dict[Symbol, "Node"] = field(default_factory=dict)
    ends: list[tuple[float, float, ls.Edge]] = field(default_factory=list)  # Estimate, own score.


class TargetTries:
    def __init__(self, forest: ls.Forest, estimates: Estimates) -> None:
        self.estimates, self.roots = estimates, {cell: Node() for cell in forest.cells}
        self.unread = {cell: list(cell.edges) for cell in forest.cells}
        self.sizes: dict[ls.Cell, int] = {}  # They stand for the cells' source words.
        for cell in forest.cells:
            sizes = (self.size_below(edge) + (len(children_of(edge)) < 2) for edge in cell.edges)
            self.sizes[cell] = max(sizes, default=0)

    def size_below(self, edge: ls.Edge) -> int:
        return sum(self.sizes[child] for child in children_of(edge))

    def grow(self, cell: ls.Cell, least: float) -> None:
        """Adds the edges that promise `least`, unless their estimates fall short."""
        estimates, unread, self.unread[cell] = self.estimates, self.unread[cell], []
        for edge in unread:
            promise = estimates.promise(edge)
            is_read = promise > -math.inf and promise >= min(least, estimates.least_read[cell])
            if is_read and estimates.total(cell, edge) >= least - ALLOWANCE * estimates.unit:
                self.add(cell, edge)
            else:
                self.unread[cell].append(edge)

    def add(self, cell: ls.Cell, edge: ls.Edge) -> None:
        node, estimate = self.roots[cell], self.estimates.total(cell, edge)
        for symbol, charge in self.symbols(cell, edge):
            node = node.children.setdefault(symbol, Node())
            node.before, node.after = max(node.before, estimate), max(node.after, estimate - charge)
            estimate -= charge
        node.ends.append((estimate, self.estimates.own_score(edge), edge))

    def symbols(self, cell: ls.Cell, edge: ls.Edge) -> list[tuple[Symbol, float]]:
        """The runs share what the children leave of the cell's size, at their ends."""
        charges = self.estimates.charges(cell, edge)
        left = self.sizes[cell] - self.size_below(edge)
        if left and all(isinstance(item, ls.Cell) for item, _ in charges):
            charges.append((SILENT, 0.0))
        is_token = [*(not isinstance(item, ls.Cell) for item, _ in charges), False]
        run_ends = [n for n in range(len(charges)) if is_token[n] and not is_token[n + 1]]
        advances = [0] * len(charges)
        for done, place in enumerate(run_ends):
            advances[place] = math.ceil(left / (len(run_ends) - done))
            left -= advances[place]
        return [
            (Symbol(item, min(advance, MOST_ADVANCE)), charge)
            for (item, charge), advance in zip(charges, advances, strict=True)
        ]


def children_of(edge: ls.Edge) -> list[ls.Cell]:
    return [item for item in edge.target if isinstance(item, ls.Cell)]
