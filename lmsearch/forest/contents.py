"""A forest as the rest of the package sees it: built, or with its edges still in a grammar."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple, Protocol, runtime_checkable
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.forest import Graph, Outline, RuleRanking, RuleTable, write_all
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
        """The same input, parsed with these too."""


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

    def without_features(self, names: Iterable[str]) -> "Contents":
        """A copy in which they are 0, or itself if it has none of them."""
        if not (held := list(filter(self.graph.table.has_feature, names))):
            return self
        copy = Contents(write_all(Outline(self.graph, self.root)), self.conventions)
        copy.source = self.source
        for name in held:
            copy.graph.table.zero_feature(name)
        return copy

    def ready_outline(self) -> Outline | None:
        """Of every derivation, unless that would take a parse."""
        if self.unbuilt is None:
            return Outline(self.graph, self.root)
        return self.unbuilt.outline() if self.unbuilt.is_parsed else None
