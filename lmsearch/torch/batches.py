"""Forests and their tensors, as the scores of rules on the CPU."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor

from lmsearch._fast.forest import Graph, InsideOutside, list_rules
from lmsearch.errors import InputError
from lmsearch.forest.arrays import scores_of
from lmsearch.forest.contents import Contents
from lmsearch.forest.forest import Forest, contents_of
from lmsearch.forest.rule_scores import RuleWeights
from lmsearch.torch.layers import on_threads

Forests = Forest | Sequence[Forest]
Tensors = Tensor | Sequence[Tensor]
GivenWeights = Mapping[str, float] | None


@dataclass(frozen=True)
class Ties:
    """How a graph's rules get their scores from those of the indices."""

    graph: Graph
    root: int
    rules: int
    places: Tensor | None  # One past the last index for a rule with none. None if they are equal.
    rests: Tensor | None  # None if they are 0.

    def by_rule(self, values: Tensor) -> Tensor:
        values = values.to("cpu", torch.float64)
        return (
            values if self.places is None else torch.cat([values, values.new_zeros(1)])[self.places]
        )

    def by_index(self, counts: Tensor) -> Tensor:
        if self.places is None:
            return counts
        return counts.new_zeros(self.graph.table.index_count + 1).index_add(0, self.places, counts)[
            :-1
        ]


_TIES: WeakKeyDictionary[Contents, Ties] = WeakKeyDictionary()


def _ties_of(contents: Contents) -> Ties:
    (graph, root), ties = contents.indexed, _TIES.get(contents)
    if ties is None or (ties.graph, ties.root, ties.rules) != (graph, root, len(graph.table)):
        (_, indices, rests), count = list_rules(graph.table), graph.table.index_count
        is_same = np.array_equal(indices, np.arange(count))
        places = None if is_same else torch.from_numpy(np.where(indices < 0, count, indices))
        fixed = torch.from_numpy(rests) if rests.any() else None
        ties = _TIES[contents] = Ties(graph, root, len(indices), places, fixed)
    return ties


class Batch:
    """One forest with a row of scores, one with several rows, or several with a row each."""

    def __init__(self, forests: Forests, scores: Tensors, weights: GivenWeights) -> None:
        self.is_single = (
            isinstance(forests, Forest) and isinstance(scores, Tensor) and scores.dim() < 2
        )
        self.given = self.rows(scores, "scores")
        self.forests = [forests] * len(self.given) if isinstance(forests, Forest) else list(forests)
        if len(self.forests) != len(self.given) or not self.given:
            raise InputError(
                f"there are {len(self.forests)} forests and {len(self.given)} rows of scores"
            )
        self.ties = [_ties_of(contents_of(forest)) for forest in self.forests]
        self.weights = [_weights_for(contents_of(forest), weights) for forest in self.forests]
        self.scores, constants = self.by_rule(scores, "scores", masks=True), []
        for number, (forest, ties) in enumerate(zip(self.forests, self.ties, strict=True)):
            rules = RuleWeights(
                ties.graph.table, contents_of(forest).conventions, self.weights[number]
            )
            fixed = [ties.rests, torch.from_numpy(rules.weighted()) if rules.weights else None]
            self.scores[number] = sum((f for f in fixed if f is not None), self.scores[number])
            constants.append(rules.of_markers)
        self.constants = torch.tensor(constants, dtype=torch.float64)

    def rows(self, given: Tensors, name: str) -> list[Tensor]:
        rows: list[Any] = [given] if self.is_single else list(given)
        for wrong in (row for row in rows if not isinstance(row, Tensor)):
            raise TypeError(f"{name} must be a tensor for each forest, not {type(wrong).__name__}")
        return rows

    def by_rule(self, given: Tensors, name: str, *, masks: bool) -> list[Tensor]:
        if len(rows := self.rows(given, name)) != len(self.ties):
            raise InputError(f"there are {len(self.ties)} forests and {len(rows)} rows of {name}")
        for number, (row, ties) in enumerate(zip(rows, self.ties, strict=True)):
            place = name if self.is_single else f"{name}[{number}]"
            scores_of(row, ties.graph.table.index_count, place, masks=masks)
        return [ties.by_rule(row) for row, ties in zip(rows, self.ties, strict=True)]

    def arguments(self, number: int) -> tuple[Graph, int, Any]:
        ties = self.ties[number]
        return ties.graph, ties.root, self.scores[number].detach().contiguous().numpy()

    def sums(self) -> list[InsideOutside]:
        return on_threads(lambda number: InsideOutside(*self.arguments(number), 1), len(self.ties))

    @property
    def dtype(self) -> torch.dtype:
        kind = reduce(torch.promote_types, (row.dtype for row in self.given))
        return kind if kind.is_floating_point else torch.get_default_dtype()

    def returned(self, values: Tensor) -> Tensor:
        """One for each row, where and as the scores are."""
        return (values[0] if self.is_single else values).to(self.given[0].device, self.dtype)


def _weights_for(contents: Contents, given: GivenWeights) -> Mapping[str, float]:
    weights = contents.weights if given is None else given
    if weights is None and not contents.conventions.counts_words:
        raise InputError("a stored rescored forest needs `weights`, or its models would not count")
    return weights or {}
