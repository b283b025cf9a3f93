"""A search's beams as Python objects."""

from typing import Any

from lmsearch._fast.forest import Graph
from lmsearch._fast.search import Space
from lmsearch.lm.fragments import State
from lmsearch.search.seams.cell_seam import Hypothesis


class BeamViews:
    """Makes each beam once, when it is first asked for."""

    def __init__(self, graph: Graph, space: Space, fingerprint: int) -> None:
        self.graph = graph
        self._space, self._fingerprint = space, fingerprint
        self._made: dict[range, tuple[Hypothesis, ...]] = {}

    def of(self, cell: int) -> tuple[Hypothesis, ...]:
        numbers = self._space.hypotheses(cell)
        if numbers not in self._made:
            described = ((number, *self._space.describe(number)) for number in numbers)
            self._made[numbers] = tuple(
                Hypothesis(score, self.state(state), self, cell, number)
                for number, score, state in described
            )
        return self._made[numbers]

    def state(self, fields: tuple[Any, Any, bool, bool]) -> State:
        return State(*fields, self._fingerprint)
