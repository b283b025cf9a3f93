"""Incremental search (Heafield, Koehn and Lavie, 2013)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sortedcontainers import SortedKeyList

from lmsearch.readable.state_tree import StateTree
from lmsearch.seams import Grid, Hypothesis, Rule, Scorer


class Gap(NamedTuple):
    """A node of a child's state tree, less the children that other partial edges have taken."""

    node: StateTree
    skipped: int = 0

    @property
    def score(self) -> float:
        return (self.node.children[self.skipped] if self.skipped else self.node).best.score


class PartialEdge(NamedTuple):
    rule: Rule
    gaps: tuple[Gap, ...]  # By child.

    def with_gap(self, child: int, gap: Gap) -> "PartialEdge":
        return PartialEdge(self.rule, (*self.gaps[:child], gap, *self.gaps[child + 1 :]))


@dataclass(frozen=True)
class Incremental:
    """Pops the best partial edge, which joins the beam if it is complete, and is split if not.

    Parameters
    ----------
    beam : int or None
        The most pops in a cell.
    """

    beam: int | None = 300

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
        for grid in grids:
            roots = tuple(Gap(tree_of(beam, scorer)) for beam in grid.children)
            agenda.update(scored(PartialEdge(rule, roots), scorer) for rule in grid.rules)
        while agenda:
            _, partial = agenda.pop()
            if all(gap.node.is_leaf for gap in partial.gaps):
                yield scorer.combine(partial.rule, [gap.node.best for gap in partial.gaps])
            else:
                agenda.update(scored(part, scorer) for part in split(partial))


def tree_of(beam: tuple[Hypothesis, ...], scorer: Scorer) -> StateTree:
    """All the parents of a cell share one tree."""
    if beam[0] not in scorer.memo:
        scorer.memo[beam[0]] = StateTree(beam)
    tree: StateTree = scorer.memo[beam[0]]
    return tree


def scored(partial: PartialEdge, scorer: Scorer) -> tuple[float, PartialEdge]:
    """The best that each gap could hold, corrected for the words that are revealed so far."""
    correction = scorer.correction(partial.rule, [gap.node.revealed for gap in partial.gaps])
    return partial.rule.score + sum(gap.score for gap in partial.gaps) + correction, partial


def split(partial: PartialEdge) -> Iterator[PartialEdge]:
    """Splits the least revealed gap into its best child and a breadcrumb for the others."""
    unfinished = [child for child in partial.rule.gaps if not partial.gaps[child].node.is_leaf]
    child = min(unfinished, key=lambda child: sum(partial.gaps[child].node.words))
    node, skipped = partial.gaps[child]
    yield partial.with_gap(child, Gap(node.children[skipped]))
    if skipped + 1 < len(node.children):
        yield partial.with_gap(child, Gap(node, skipped + 1))
