"""Earley's algorithm over target sides, with Viterbi forward scores (Stolcke, 1995)."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import lmsearch as ls
from lmsearch.readable.models import Prefix
from lmsearch.readable.target_trie import SILENT, Node, TargetTries

# As shares of the width: for words with their true scores, for an edge's deficit in its cell, and
# for items at one node that differ only in their calls.
SCAN_SHARE, EDGE_SHARE, RIVAL_SHARE = 0.85, 0.8, 0.3


@dataclass(eq=False)
class Call:
    """A cell, started after one prefix. Its callers are what they will be once it completes."""

    cell: ls.Cell
    forward: float = -math.inf
    callers: list["Item"] = field(default_factory=list)


class Item(NamedTuple):
    forward: float  # The prefix's true score, plus the best estimate of all that remains.
    node: Node
    call: Call
    edges: tuple[tuple[ls.Cell, ls.Edge], ...] = ()  # Those completed since the call began.


class Earley:
    def __init__(self, tries: TargetTries, width: float, beam: int | None = None) -> None:
        self.tries, self.width, self.beam = tries, width, beam
        self.trie = cache(lambda cell: tries.trie(cell, EDGE_SHARE * width))
        self.best: Item | None = None

    def search(self, root: ls.Cell) -> Item | None:
        """The best whole sentence, unless the width loses them all."""
        self.scans: list[tuple[Prefix | None, Item]] = []
        self.cutoff = self.tries.inside[root] - self.width
        self.begin_prefix(None)
        self.calls[root] = Call(root, self.tries.inside[root])
        self.predict()
        while self.scans:
            for prefix, items in self.next_step():
                self.begin_prefix(prefix)
                self.visit_best(items)
                self.complete()
                self.predict()
        return self.best

    def next_step(self) -> list[tuple[Prefix | None, list[Item]]]:
        """The best of the scanned items, grouped by their prefixes' right states."""
        scans = sorted(self.scans, key=lambda scan: -scan[1].forward)[: self.beam]
        self.scans, top = [], scans[0][1].forward
        self.cutoff = max(top, self.best.forward if self.best else top) - self.width
        groups: dict[object, tuple[Prefix | None, list[Item]]] = {}
        for prefix, item in scans:
            if item.forward >= top - SCAN_SHARE * self.width:
                groups.setdefault(prefix and prefix.context, (prefix, []))[1].append(item)
        return list(groups.values())

    def begin_prefix(self, prefix: Prefix | None) -> None:
        self.prefix = prefix  # None until the first token.
        self.calls: dict[ls.Cell, Call] = {}
        self.completed: dict[ls.Cell, dict[Call, Item]] = defaultdict(dict)

    def complete(self) -> None:
        """Children first, so that each call completes once, at its best."""
        while self.completed:
            advanced = []
            cell = min(self.completed, key=lambda cell: cell.index)
            for call, done in self.completed.pop(cell).items():
                if not call.callers:
                    self.end_sentence(done)
                for caller in call.callers:
                    forward = caller.forward + (done.forward - call.forward)
                    if forward >= self.cutoff:
                        edges = caller.edges + done.edges
                        advanced.append(Item(forward, caller.node, caller.call, edges))
            self.visit_best(advanced)

    def predict(self) -> None:
        """Parents first, so that each call starts once, with all its callers."""
        while self.calls:
            call = self.calls.pop(max(self.calls, key=lambda cell: cell.index))
            self.visit(Item(call.forward, self.trie(call.cell), call))

    def visit_best(self, items: list[Item]) -> None:
        """Recombines the items of a node and call, and drops those far behind their node's best."""
        seen = set()
        best_at: dict[Node, float] = {}
        for item in sorted(items, key=lambda item: -item.forward):
            behind = best_at.setdefault(item.node, item.forward) - item.forward
            if (item.node, item.call) not in seen and behind <= RIVAL_SHARE * self.width:
                seen.add((item.node, item.call))
                self.visit(item)

    def visit(self, item: Item) -> None:
        ceiling, call = item.forward + item.node.deficit, item.call
        for symbol, child in item.node.children.items():
            moved = Item(ceiling - child.deficit, child, call, item.edges)
            if moved.forward < self.cutoff:
                continue
            if isinstance(symbol, ls.Cell):
                called = self.calls.setdefault(symbol, Call(symbol))
                called.forward = max(called.forward, moved.forward)
                called.callers.append(moved)
            else:
                prefix, score = self.after(symbol)
                forward = moved.forward + score - child.estimate
                self.scans.append((prefix, moved._replace(forward=forward)))
        for deficit, edge in item.node.ends:
            done = Item(ceiling - deficit, item.node, call, (*item.edges, (call.cell, edge)))
            if done.forward >= self.cutoff:
                rival = self.completed[call.cell].get(call, done)
                self.completed[call.cell][call] = max(rival, done, key=lambda item: item.forward)

    def end_sentence(self, done: Item) -> None:
        has_ended = self.prefix and self.prefix.has_ended
        whole = done._replace(forward=done.forward + (0 if has_ended else self.after(ls.EOS)[1]))
        if self.best is None or whole.forward > self.best.forward:
            self.best = whole

    def after(self, token: Any) -> tuple[Prefix | None, float]:
        """The prefix with one more token, and that token's weighted score."""
        return (
            (self.prefix, 0.0) if token == SILENT else self.tries.models.after(self.prefix, token)
        )
