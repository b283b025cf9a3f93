"""Earley's algorithm over target sides, with Viterbi forward scores (Stolcke, 1995)."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import lmsearch as ls
from lmsearch.readable.junctions import SILENT
from lmsearch.readable.models import Prefix
from lmsearch.readable.target_trie import Node, TargetTries

# As shares of the width: for words with their true scores, and for items at one node that differ
# only in their calls.
SCAN_SHARE, RIVAL_SHARE = 0.85, 0.3


@dataclass(eq=False)
class Call:
    """A cell, started after one prefix. Its callers are what they will be once it completes."""

    cell: ls.Cell
    score: float = -math.inf  # At its start, by its best caller.
    start: float = -math.inf  # The same, with the credit of the junction before it.
    callers: list["Item"] = field(default_factory=list)


class Item(NamedTuple):
    score: float  # The prefix's true score, plus the best estimate of what follows the call.
    forward: float  # With the estimate of the rest of the call too.
    node: Node
    call: Call
    edges: tuple[tuple[ls.Cell, ls.Edge], ...] = ()  # Those completed since the call began.


class Earley:
    def __init__(self, tries: TargetTries, width: float, beam: int | None = None) -> None:
        self.tries, self.inside, self.width, self.beam = tries, tries.estimates.inside, width, beam
        self.best: Item | None = None
        self.stacks: dict[int, list[tuple[Prefix | None, Item]]] = defaultdict(list)
        self.position = 0

    def search(self, root: ls.Cell) -> Item | None:
        """The best whole sentence, unless the width loses them all."""
        self.cutoff = self.inside[root] - self.width
        self.begin_prefix(None)
        self.calls[root] = Call(root, 0.0, 0.0)
        self.predict()
        while self.stacks:
            for prefix, items in self.next_step():
                self.begin_prefix(prefix)
                self.visit_best(items)
                self.complete()
                self.predict()
        return self.best

    def next_step(self) -> list[tuple[Prefix | None, list[Item]]]:
        """The best items of the nearest stack, grouped by their prefixes' right states."""
        self.position = min(self.stacks)
        scans = sorted(self.stacks.pop(self.position), key=lambda scan: -scan[1].forward)
        top = max(scans[0][1].forward, self.best.score if self.best else -math.inf)
        self.cutoff = top - self.width
        groups: dict[object, tuple[Prefix | None, list[Item]]] = {}
        for prefix, item in scans[: self.beam]:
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
                gain = done.score - call.score
                for score, forward, node, outer, edges in call.callers:
                    if forward + gain >= self.cutoff:
                        edges += done.edges
                        advanced.append(Item(score + gain, forward + gain, node, outer, edges))
            self.visit_best(advanced)

    def predict(self) -> None:
        """Parents first, so that each call starts once, with all its callers."""
        while self.calls:
            call = self.calls.pop(max(self.calls, key=lambda cell: cell.index))
            deepest = self.inside[call.cell] - self.width
            self.tries.grow(call.cell, max(self.cutoff - call.start, deepest))
            item = Item(call.score, call.start, self.tries.roots[call.cell], call)
            self.visit(item, credit=call.start - call.score)

    def visit_best(self, items: list[Item]) -> None:
        """Recombines the items of a node and call, and drops those far behind their node's best."""
        seen = set()
        best_at: dict[Node, float] = {}
        for item in sorted(items, key=lambda item: -item.score):
            behind = best_at.setdefault(item.node, item.score) - item.score
            if (item.node, item.call) not in seen and behind <= RIVAL_SHARE * self.width:
                seen.add((item.node, item.call))
                self.visit(item)

    def visit(self, item: Item, credit: float = 0.0) -> None:
        for (symbol, advance), child in item.node.children.items():
            hope = item.score + credit + child.before
            if hope < self.cutoff:
                continue
            moved = item._replace(forward=item.score + child.after, node=child)
            if isinstance(symbol, ls.Cell):
                called = self.calls.setdefault(symbol, Call(symbol))
                called.score = max(called.score, moved.forward)
                called.start = max(called.start, hope - self.inside[symbol])
                called.callers.append(moved)
            else:
                prefix, score = self.after(symbol)
                moved = moved._replace(score=moved.score + score, forward=moved.forward + score)
                self.stacks[self.position + advance].append((prefix, moved))
        for estimate, own_score, edge in item.node.ends:
            if item.score + estimate >= self.cutoff:
                call = item.call
                done = item._replace(
                    score=item.score + own_score, edges=(*item.edges, (call.cell, edge))
                )
                rival = self.completed[call.cell].get(call, done)
                self.completed[call.cell][call] = max(rival, done, key=lambda item: item.score)

    def end_sentence(self, done: Item) -> None:
        has_ended = self.prefix and self.prefix.has_ended
        whole = done._replace(score=done.score + (0 if has_ended else self.after(ls.EOS)[1]))
        if self.best is None or whole.score > self.best.score:
            self.best = whole

    def after(self, token: Any) -> tuple[Prefix | None, float]:
        """The prefix with one more token, and that token's weighted score."""
        if token == SILENT:
            return self.prefix, 0.0
        return self.tries.estimates.models.after(self.prefix, token)
