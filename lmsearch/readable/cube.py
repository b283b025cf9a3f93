"""Cube pruning (Chiang, 2007)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from sortedcontainers import SortedKeyList

from lmsearch.seams import Grid, Hypothesis, Rule, Scorer


class Point(NamedTuple):
    grid: int
    ranks: tuple[int, ...]  # Of a rule, and then of a hypothesis from each child.


@dataclass(frozen=True)
class CubePruning:
    """Starts at each grid's best corner. Popping a point pushes its neighbours.

    Parameters
    ----------
    beam : int or None
        The most pops in a cell.
    score_on : {"push", "pop"}
        With "pop", the queue is ordered without the model's correction.
    """

    beam: int | None = 300
    score_on: Literal["push", "pop"] = "push"

    def fill(self, grids: Sequence[Grid], scorer: Scorer) -> Iterator[Hypothesis]:
        """Fills one cell.

        Parameters
        ----------
        grids : sequence of Grid
            The cell's rules, with their children's beams.
        scorer : Scorer
            It serves only this call.

        Yields
        ------
        Hypothesis
            In the order of their pops.
        """
        agenda = SortedKeyList(key=lambda scored: scored[0])
        seen: set[Point] = set()

        def push(point: Point) -> None:
            if point not in seen:
                seen.add(point)
                agenda.add((self.priority(*parts_of(grids, point), scorer), point))

        for number, grid in enumerate(grids):
            push(Point(number, (0,) * (1 + len(grid.children))))
        while agenda:
            _, point = agenda.pop()
            yield scorer.combine(*parts_of(grids, point))
            for neighbour in neighbours(grids, point):
                push(neighbour)

    def priority(self, rule: Rule, children: list[Hypothesis], scorer: Scorer) -> float:
        """Ranks a point of a grid.

        Parameters
        ----------
        rule : Rule
            Its rule.
        children : list of Hypothesis
            One from each child.
        scorer : Scorer
            It serves only this call.

        Returns
        -------
        float
            Its place in the queue, where higher is earlier.
        """
        if self.score_on == "push":
            return scorer.combine(rule, children).score
        return rule.score + sum(child.score for child in children)


def parts_of(grids: Sequence[Grid], point: Point) -> tuple[Rule, list[Hypothesis]]:
    (rules, beams), (rule_rank, *ranks) = grids[point.grid], point.ranks
    return rules[rule_rank], [beam[rank] for beam, rank in zip(beams, ranks, strict=True)]


def neighbours(grids: Sequence[Grid], point: Point) -> Iterator[Point]:
    """The points that are one step worse along one axis."""
    (rules, beams), ranks = grids[point.grid], point.ranks
    for axis, size in enumerate([len(rules), *map(len, beams)]):
        if ranks[axis] + 1 < size:
            yield Point(point.grid, (*ranks[:axis], ranks[axis] + 1, *ranks[axis + 1 :]))
