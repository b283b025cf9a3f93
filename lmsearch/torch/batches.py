"""Forests and their tensors, as arrays of the scores of rules."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor

from lmsearch._fast.forest import Graph, InsideOutside, covariances, list_rules
from lmsearch._util.caching import cached_property
from lmsearch._util.threads import map_ahead, workers_for
from lmsearch.errors import InputError
from lmsearch.forest.arrays import Floats, Integers, array_of, checked_scores
from lmsearch.forest.contents import Contents
from lmsearch.forest.forest import Forest, contents_of
from lmsearch.forest.rule_scores import RuleWeights

Item = TypeVar("Item")
Forests = Forest | Sequence[Forest]
Tensors = Tensor | Sequence[Tensor]
GivenWeights = Mapping[str, float] | None


@dataclass(frozen=True)
class Ties:
    """How a graph's rules get their scores from those of the indices."""

    graph: Graph
    root: int
    rules: int
    places: Integers | None  # One past the last index for a rule with none. None if they are equal.
    rests: Floats | None  # What is added to them. None if that is 0.

    def by_rule(self, values: Any) -> Floats:
        return np.array(values if self.places is None else np.append(values, 0)[self.places], float)

    def by_index(self, counts: Floats) -> Any:
        size = self.graph.table.index_count
        return counts if self.places is None else np.bincount(self.places, counts, size + 1)[:size]


_TIES: WeakKeyDictionary[Contents, Ties] = WeakKeyDictionary()


def _ties_of(contents: Contents) -> Ties:
    (graph, root), ties = contents.indexed, _TIES.get(contents)
    if ties is None or (ties.graph, ties.root, ties.rules) != (graph, root, len(graph.table)):
        (_, indices, rests), count = list_rules(graph.table), graph.table.index_count
        is_same = np.array_equal(indices, np.arange(count))
        places = None if is_same else np.where(indices < 0, count, indices)
        ties = Ties(graph, root, len(indices), places, rests if rests.any() else None)
        _TIES[contents] = ties
    return ties


class Batch:
    """One forest with a row of scores, one with several rows, or several with a row each."""

    def __init__(self, forests: Forests, scores: Tensors, weights: GivenWeights) -> None:
        self.is_single = isinstance(forests, Forest) and getattr(scores, "ndim", 2) < 2
        self.given = self._rows(scores, "scores")
        self.forests = [forests] * len(self.given) if isinstance(forests, Forest) else list(forests)
        contents = list(map(contents_of, self.forests))
        self.ties = list(map(_ties_of, contents))
        self.weights = [_weights_for(one, weights) for one in contents]
        self.scores = self.by_rule(self.checked(scores, "scores", masks=True))
        self.constants = list(map(self._add_the_rest, range(len(contents)), contents))
        kind = reduce(torch.promote_types, (row.dtype for row in self.given))
        self.dtype = kind if kind.is_floating_point else torch.get_default_dtype()

    def checked(self, given: Tensors, name: str, *, masks: bool) -> list[Tensor]:
        if len(rows := self._rows(given, name)) != len(self.ties) or not rows:
            raise InputError(f"there are {len(self.ties)} forests and {len(rows)} rows of {name}")
        for number, (row, ties) in enumerate(zip(rows, self.ties, strict=True)):
            place = name if self.is_single else f"{name}[{number}]"
            checked_scores(row, ties.graph.table.index_count, place, masks)
        return rows

    def by_rule(self, rows: Sequence[Tensor]) -> list[Floats]:
        return [ties.by_rule(array_of(row)) for row, ties in zip(rows, self.ties, strict=True)]

    def by_index(self, counts_of: Callable[[int], Floats]) -> list[Tensor]:
        """For each row, from numbers by rule."""
        found = self.on_threads(lambda number: self.ties[number].by_index(counts_of(number)))
        pairs = zip(found, self.given, strict=True)
        return [torch.from_numpy(counts).to(row.device, self.dtype) for counts, row in pairs]

    def on_threads(self, work: Callable[[int], Item]) -> list[Item]:
        """For each row, on as many threads as torch itself uses."""
        workers = workers_for(min(len(self.ties), torch.get_num_threads()))
        return list(map_ahead(work, range(len(self.ties)), workers))

    def arguments(self, number: int) -> tuple[Graph, int, Floats]:
        return self.ties[number].graph, self.ties[number].root, self.scores[number]

    @cached_property
    def sums(self) -> list[InsideOutside]:
        return self.on_threads(lambda number: InsideOutside(*self.arguments(number), 1))

    def covariances(self, costs: Sequence[Floats]) -> list[Tensor]:
        sums = self.sums
        return self.by_index(lambda number: covariances(sums[number], costs[number]))

    def _rows(self, given: Any, name: str) -> list[Tensor]:
        rows = [given] if self.is_single else list(given)
        for wrong in (row for row in rows if not isinstance(row, Tensor)):
            raise TypeError(f"{name} must be a tensor for each forest, not {type(wrong).__name__}")
        return rows

    def _add_the_rest(self, number: int, contents: Contents) -> float:
        """Bonuses and weighted features. Returns what the sentence markers add."""
        ties = self.ties[number]
        if ties.rests is not None:
            self.scores[number] += ties.rests
        if not self.weights[number]:
            return 0.0
        rules = RuleWeights(ties.graph.table, contents.conventions, self.weights[number])
        self.scores[number] += rules.weighted()
        return rules.of_markers


def _weights_for(contents: Contents, given: GivenWeights) -> Mapping[str, float]:
    weights = contents.weights if given is None else given
    if weights is None and not contents.conventions.counts_words:
        raise InputError("this rescored forest lacks its search's weights, so give `weights`")
    return weights or {}
