"""A forest's cells as tries over their edges' target sides, with estimated scores."""

import math
from dataclasses import dataclass, field
from typing import Any

import lmsearch as ls
from lmsearch.readable.models import Models
from lmsearch.seams import Driver

BONUS = 0.55  # What the first word of a run usually gains from its context, in log10.
SILENT = ""  # The one token of an empty target side, so that every edge takes a step.


@dataclass(eq=False)
class Node:
    deficit: float  # How far the best edge through it lies behind its cell's best.
    estimate: float = 0.0  # What the token that leads here was charged.
    children: dict[object, "Node"] = field(default_factory=dict)  # By token or cell.
    ends: list[tuple[float, ls.Edge]] = field(default_factory=list)  # Each with its deficit.


class TargetTries:
    def __init__(self, forest: ls.Forest, driver: Driver) -> None:
        self.models, self.weights = Models(forest, driver), driver.weights
        self.inside: dict[ls.Cell, float] = {}
        for cell in forest.cells:
            self.inside[cell] = max(map(self.estimate, cell.edges), default=-math.inf)

    def estimate(self, edge: ls.Edge) -> float:
        words = [item for item in edge.target if isinstance(item, str)]
        features = [*edge.features.items(), *self.models.penalties(words).items()]
        score = edge.score + sum(self.weights.get(name, 0) * value for name, value in features)
        score += sum(self.inside[item] for item in edge.target if isinstance(item, ls.Cell))
        return score + sum(estimate for _, estimate in self.symbols(edge))

    def symbols(self, edge: ls.Edge) -> list[tuple[object, float]]:
        """Each token and cell, with what the token adds to the score of its run of words."""
        symbols: list[tuple[object, float]] = []
        run: list[Any] = []
        before = bonus = -BONUS * sum(self.models.scales)
        for item in edge.target:
            if isinstance(item, ls.Cell | int):
                symbols.append((item, 0.0))
                run, before = [], bonus
            else:
                run.append(item)
                after = self.models.score(run)
                symbols.append((item, 0.0 if item is ls.BOS else after - before))
                before = after
        return symbols or [(SILENT, 0.0)]

    def trie(self, cell: ls.Cell, most_deficit: float) -> Node:
        root = Node(0.0)
        for edge in cell.edges:
            deficit, node = self.inside[cell] - self.estimate(edge), root
            if deficit <= most_deficit and deficit < math.inf:
                for symbol, estimate in self.symbols(edge):
                    node = node.children.setdefault(symbol, Node(deficit, estimate))
                    node.deficit = min(node.deficit, deficit)
                node.ends.append((deficit, edge))
        return root
