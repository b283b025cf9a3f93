"""Estimates of a forest's edges, with what their parts gain or lose by standing side by side."""

import math
from itertools import groupby
from typing import Any, NamedTuple

import lmsearch as ls
from lmsearch.readable.models import Models
from lmsearch.seams import Driver

ENDS = 6  # That a cell keeps on each side.
MOST_DEFICIT = 3  # Of an end, or of two together, in log10 of the model's score.
ALLOWANCE = 1  # For the junctions of each child, in an edge's promise.
MARGIN = 1.5  # Only edges that promise to come this near the best give their cell its ends.
SILENT = ""  # The one token of an empty target side, so that every edge takes a step.

Run = tuple[Any, ...]
Part = ls.Cell | Run


class End(NamedTuple):
    deficit: float  # How far the best derivation with it lies behind its cell's best.
    run: Run
    deposit: float = 0.0  # What it has paid towards the junction after it.


class Estimates:
    def __init__(self, forest: ls.Forest, driver: Driver) -> None:
        self.models, self.weights, self.root = Models(forest, driver), driver.weights, forest.root
        self.unit = sum(map(abs, self.models.scales))
        self.inside: dict[ls.Cell, float] = {}
        self.least_read: dict[ls.Cell, float] = {}
        self.firsts: dict[ls.Cell, list[End]] = {}
        self.lasts: dict[ls.Cell, list[End]] = {}
        for cell in forest.cells:
            self.add(cell, [edge for edge in cell.edges if self.promise(edge) > -math.inf])

    def add(self, cell: ls.Cell, edges: list[ls.Edge]) -> None:
        most = max(map(self.promise, edges), default=0)
        best = max((self.total(cell, e) for e in edges if self.promise(e) == most), default=0)
        least = self.least_read[cell] = min(most, best - MARGIN * self.unit)
        read = [(self.total(cell, e), e) for e in edges if self.promise(e) >= least]
        best = self.inside[cell] = max((total for total, _ in read), default=-math.inf)
        firsts: list[End] = []
        lasts: list[End] = []
        for total, edge in read:
            parts, paid = parts_of(edge), self.deposit(cell, edge)
            firsts += [End(best - total + d, run) for d, run, _ in ends_of(parts[0], self.firsts)]
            for deficit, run, deposit in ends_of(parts[-1], self.lasts):
                lasts.append(End(best - total + deficit, run, deposit + paid))
        self.firsts[cell], self.lasts[cell] = self.best(firsts, 0), self.best(lasts, 1)

    def best(self, ends: list[End], side: int) -> list[End]:
        """No two have the same state."""
        kept: dict[object, End] = {}
        for end in sorted(ends, key=lambda end: end.deficit):
            if not end.deficit or end.deficit < MOST_DEFICIT * self.unit:
                kept.setdefault(self.models.states(end.run)[side], end)
        return list(kept.values())[:ENDS]

    def junction(self, before: Part, after: Part) -> float:
        return max(
            self.models.gain(last.run, first.run) - last.deposit - deficit
            for last in ends_of(before, self.lasts)
            for first in ends_of(after, self.firsts)
            if not (deficit := last.deficit + first.deficit) or deficit < MOST_DEFICIT * self.unit
        )

    def deposit(self, cell: ls.Cell, edge: ls.Edge) -> float:
        """A cell that ends the source pays for ending the sentence, and any other for going on."""
        last, end, final = parts_of(edge)[-1], end_of(cell), end_of(self.root)
        if cell == self.root or end == final < math.inf:
            return self.junction(last, (ls.EOS,))
        if end < final and isinstance(last, tuple) and last and isinstance(last[-1], str):
            return self.models.going_on(last[-1], least=-MOST_DEFICIT)
        return 0.0

    def own_score(self, edge: ls.Edge) -> float:
        """All but its children's scores and the models'."""
        words = [item for item in edge.target if isinstance(item, str)]
        features = [*edge.features.items(), *self.models.penalties(words).items()]
        return edge.score + sum(self.weights.get(name, 0) * value for name, value in features)

    def promise(self, edge: ls.Edge) -> float:
        return self.own_score(edge) + sum(
            self.models.score(part)
            if isinstance(part, tuple)
            else self.inside[part] + ALLOWANCE * self.unit
            for part in parts_of(edge)
        )

    def charges(self, cell: ls.Cell, edge: ls.Edge) -> list[tuple[Any, float]]:
        """Each token and cell with its estimate, and that of any junction before it."""
        charged: list[tuple[Any, float]] = []
        before: Part | None = (ls.BOS,) if cell == self.root else None
        for part in parts_of(edge):
            paid = 0.0 if before is None else -self.junction(before, part)
            if isinstance(part, tuple):
                for length, token in enumerate(part or [SILENT], 1):
                    score = self.models.score(part[:length])
                    charged.append((token, score - paid))
                    paid = score
            else:
                charged.append((part, self.inside[part] - paid))
            before = part
        return charged

    def total(self, cell: ls.Cell, edge: ls.Edge) -> float:
        charges = sum(charge for _, charge in self.charges(cell, edge))
        return self.own_score(edge) + charges + self.deposit(cell, edge)


def parts_of(edge: ls.Edge) -> list[Part]:
    """Its children, and the runs of tokens between them."""
    parts: list[Any] = []
    for are_cells, items in groupby(edge.target, lambda item: isinstance(item, ls.Cell)):
        group = tuple(items)
        parts += group if are_cells else [group]
    return parts or [()]


def ends_of(part: Part, by_cell: dict[ls.Cell, list[End]]) -> list[End]:
    return [End(0.0, part)] if isinstance(part, tuple) else by_cell[part]


def end_of(cell: ls.Cell) -> float:
    return cell.span[1] if cell.span else math.inf
