"""Left-to-right search, as a forest strategy."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import lmsearch as ls
from lmsearch.readable.earley import Earley
from lmsearch.readable.junctions import Estimates
from lmsearch.readable.target_trie import TargetTries
from lmsearch.seams import Driver, Grid, Hypothesis, Scorer


@dataclass(frozen=True)
class LeftToRight:
    """Finds the best derivation alone. If its width loses them all, it starts again, wider.

    Parameters
    ----------
    beam : int or None
        It sets the width, as in the compiled search.
    """

    beam: int | None = 1500

    def search(self, forest: ls.Forest, driver: Driver) -> None:
        """Fills the cells of the best derivation that it finds.

        Parameters
        ----------
        forest : Forest
            The one being searched.
        driver : Driver
            It fills cells.
        """
        estimates = Estimates(forest, driver)
        if estimates.inside[forest.root] == -math.inf:
            return
        width = math.inf if self.beam is None else 2 / 3 * math.log(max(self.beam, 2))
        width *= estimates.unit or 1
        while not (
            best := Earley(TargetTries(forest, estimates), width, self.beam).search(forest.root)
        ):
            width *= 2
        cells: dict[int, ls.Cell] = {}
        for cell in sorted({cell for cell, _ in best.edges}, key=lambda cell: cell.index):
            driver.fill(cell, Replay([edge for head, edge in best.edges if head == cell], cells))
            cells[id(driver.hypotheses(cell))] = cell


@dataclass(frozen=True)
class Replay:
    """Fills a cell from chosen edges alone, which hands their derivation to the library."""

    edges: list[ls.Edge]
    cells: dict[int, ls.Cell]  # By the identity of their beams.

    def fill(self, grids: Sequence[Grid], scorer: Scorer) -> Iterator[Hypothesis]:
        for rules, beams in grids:
            children = [self.cells[id(beam)] for beam in beams]
            for rule in rules:
                target = [children[i] if isinstance(i, int) else i for i in rule.edge.target]
                if replace(rule.edge, target=tuple(target)) in self.edges:
                    yield from (scorer.combine(rule, chosen) for chosen in product(*beams))
