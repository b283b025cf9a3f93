"""A forest as the rest of the package sees it: built, or with its edges still in a grammar."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple, Protocol, runtime_checkable
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.forest import (
    Graph,
    Outline,
    RuleRanking,
    RuleTable,
    with_indexed_scores,
    with_indices,
    write_all,
)
from lmsearch._util.digests import digest_of
from lmsearch.errors import InputError
from lmsearch.forest.conventions import Conventions

RankAll = Callable[[NDArray[np.uint32]], RuleRanking]
"""Ranks all of a shared table, given where each bundle starts and then where the last ends."""


@dataclass(frozen=True)
class SharedRules:
    """The rules of a grammar, which many forests use."""

    table: RuleTable
    memo: WeakKeyDictionary[Any, Any] = field(default_factory=WeakKeyDictionary)
    """What searches have worked out about the rules. It lasts as long as the grammar."""


class Unbuilt(Protocol):
    """A forest that a search can build only the wanted part of."""

    @property
    def shared(self) -> Sequence[SharedRules]:
        """For each of the shared tables of its outlines."""

    @property
    def is_parsed(self) -> bool:
        """Whether `outline` is ready, and `narrow_outline` is the same."""

    @property
    def own_table(self) -> RuleTable:
        """The rules that its input adds to the shared ones."""

    def outline(self) -> Outline:
        """Of every derivation."""

    def narrow_outline(self, most_labels: int, rankers: Sequence[RankAll]) -> Outline:
        """Of the derivations that use only each span's best labels, unless there are none."""


class SpanRule(NamedTuple):
    """Translations of the words at one place in a sentence."""

    start: int
    source: tuple[str, ...]
    targets: tuple[tuple[str, ...], ...]

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.start + len(self.source)

    def links(self, target: Sequence[str]) -> tuple[tuple[int, int], ...]:
        """Every word with every word."""
        return tuple(product(range(len(self.source)), range(len(target))))


@runtime_checkable
class FromGrammar(Protocol):
    """An `Unbuilt` forest that a grammar has made."""

    @property
    def description(self) -> Any:
        """All that it is made from, for `digest_of`."""

    def with_span_rules(self, rules: Sequence[SpanRule]) -> Unbuilt:
        """The same input, parsed with only these for their spans."""


class Contents:
    def __init__(
        self, source: Graph | Unbuilt, conventions: Conventions, chosen_root: int | None = None
    ) -> None:
        self.conventions, self.chosen_root = conventions, chosen_root
        # It has the graph's derivations, so whoever changes the graph or the root must drop it.
        self.unbuilt = None if isinstance(source, Graph) else source
        # Whether its tables name all that its like can have. A rescored forest is pruned.
        self.has_all_features = conventions.counts_words
        self.source: Any = None
        self.weights: Mapping[str, float] | None = None  # Of the search that it was rescored by.
        self._indexed: tuple[tuple[int, int], Graph] | None = None  # For a size and a root.
        self._built = {"graph": source} if isinstance(source, Graph) else {}

    @property
    def is_built(self) -> bool:
        return bool(self._built)

    @property
    def graph(self) -> Graph:
        """Threads may each build it, but all get the first. A lock could hang after a fork."""
        unbuilt = self.unbuilt
        if unbuilt is not None and not self._built:
            self._built.setdefault("graph", write_all(unbuilt.outline()))
        return self._built["graph"]

    @property
    def root(self) -> int:
        if not len(self.graph):
            raise InputError("this forest has no cells")
        return len(self.graph) - 1 if self.chosen_root is None else self.chosen_root

    @property
    def tables(self) -> list[RuleTable]:
        """Those of its rules, and of the rest of their grammar."""
        if self.unbuilt is None:
            return [self.graph.table]
        return [self.unbuilt.own_table, *(rules.table for rules in self.unbuilt.shared)]

    @property
    def digest(self) -> str:
        parse = self.unbuilt
        made_from = parse.description if isinstance(parse, FromGrammar) else [self.graph, self.root]
        return digest_of([made_from, repr(self.conventions)])

    def like(self, source: Graph | Unbuilt, chosen_root: int | None = None) -> "Contents":
        """Other edges, for the same input."""
        return self._lend_to(Contents(source, self.conventions, chosen_root))

    def _lend_to(self, other: "Contents") -> "Contents":
        other.source, other.weights = self.source, self.weights
        return other

    @property
    def indexed(self) -> tuple[Graph, int]:
        """A graph with its structure whose rules have indices, and the root. Ignore its scores."""
        graph, root = self.graph, self.root
        if graph.table.index_count:
            return graph, root
        if self._indexed is None or self._indexed[0] != (len(graph), root):
            self._indexed = (len(graph), root), with_indices(graph, root)
        return self._indexed[1], root

    def with_scores(self, scores: NDArray[np.float64]) -> "Contents":
        """They are by index, and nothing else holds them."""
        other = self._lend_to(_WithScores(*self.indexed, scores, self.conventions))
        other.has_all_features = self.has_all_features and self.unbuilt is None
        return other

    def without_masked(self) -> "Contents":
        """Itself, if it has no masked edge. A grammar has none."""
        if self.unbuilt is not None or not self.graph.table.has_masked:
            return self
        graph = Graph()
        graph.drops_masked = True
        other = self.like(write_all(Outline(self.graph, self.root), graph))
        other.has_all_features = False
        return other

    def without_features(self, names: Iterable[str]) -> "Contents":
        """A copy in which they are 0, or itself if it has none of them."""
        if not (held := list(filter(self.graph.table.has_feature, names))):
            return self
        copy = self.like(write_all(Outline(self.graph, self.root)))
        for name in held:
            copy.graph.table.zero_feature(name)
        return copy

    def ready_outline(self) -> Outline | None:
        """Of every derivation, unless that would take a parse."""
        if self.unbuilt is None:
            return Outline(self.graph, self.root)
        return self.unbuilt.outline() if self.unbuilt.is_parsed else None


class _WithScores(Contents):
    """It shares another's graph until something needs the new scores in one."""

    def __init__(
        self, structure: Graph, root: int, scores: NDArray[np.float64], conventions: Conventions
    ) -> None:
        super().__init__(structure, conventions, None)
        self._built, self._structure, self._scores = {}, (structure, root), scores

    @property
    def graph(self) -> Graph:
        if not self._built:
            self._built.setdefault("graph", with_indexed_scores(*self._structure, self._scores))
        return self._built["graph"]

    @property
    def indexed(self) -> tuple[Graph, int]:
        return super().indexed if self._built else self._structure
