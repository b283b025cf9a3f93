"""A lattice's arcs, put in order."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from lmsearch.errors import InputError, LimitError
from lmsearch.lattices.empty_paths import contenders

MAX_ARCS = 5_000_000

Features = Mapping[str, float]


class Arc(NamedTuple):
    """A word between two nodes, or with None for a word an empty step."""

    start: Hashable
    end: Hashable
    word: str | None
    features: Features = MappingProxyType({})


Incoming = list[list[tuple[int, str | None, Features]]]
"""For each node in order, its arcs' starts, words and features. The last node is the final one."""


def check_size(arcs: int) -> None:
    if arcs > MAX_ARCS:
        raise LimitError(f"the lattice has over {MAX_ARCS:,} arcs")


def in_order(arcs: Sequence[Arc], start: Hashable, final: Hashable) -> Incoming:
    """Numbers the nodes on the paths from `start` to `final`, and drops the others."""
    check_size(len(arcs))
    useful = _reachable(start, ((arc.start, arc.end) for arc in arcs))
    useful &= _reachable(final, ((arc.end, arc.start) for arc in arcs))
    if not useful:
        return [[], []]
    into: dict[Hashable, list[Arc]] = {start: []}
    out_of: dict[Hashable, list[Hashable]] = {final: []}
    for arc in arcs:
        if arc.start in useful and arc.end in useful:
            into.setdefault(arc.end, []).append(arc)
            out_of.setdefault(arc.start, []).append(arc.end)
    waiting = {node: len(entering) for node, entering in into.items()}
    order = [] if waiting[start] else [start]
    for node in order:  # It grows as nodes become ready.
        for following in out_of[node]:
            waiting[following] -= 1
            if not waiting[following]:
                order.append(following)
    if len(order) < len(useful):
        raise InputError("the lattice has a cycle, so it has endlessly many paths")
    numbers = {node: number for number, node in enumerate(order)}
    return [[(numbers[arc.start], arc.word, arc.features) for arc in into[node]] for node in order]


def without_empty_steps(nodes: Incoming) -> tuple[Incoming, list[Features]]:
    """The same paths with a word on every arc, and the features of the paths with no word.

    Empty steps join the word after them, and those at the end join the word before.
    """
    if all(word is not None for arcs in nodes for _, word, _ in arcs):
        return nodes, [{}] * (len(nodes) == 1)
    # For each node, the ways to reach it by empty steps from the start or from a word's end.
    ways: list[list[tuple[int, Features]]] = []
    worded: Incoming = []
    size = 0
    for node, arcs in enumerate(nodes):
        size += sum(len(ways[start]) for start, _, _ in arcs)
        check_size(size)
        steps = [(a, word, summed(f, g)) for start, word, g in arcs for a, f in ways[start]]
        worded.append([step for step in steps if step[1] is not None])
        ways.append(_thinned((start, features) for start, word, features in steps if word is None))
        ways[-1] += [(node, {})] * bool(worded[-1] or not node)
    check_size(size + sum(len(worded[node]) for node, _ in ways[-1]))
    last = [(a, word, summed(f, g)) for node, g in ways[-1] for a, word, f in worded[node]]
    return [*worded[:-1], last], [features for node, features in ways[-1] if not node]


def summed(*parts: Features) -> Features:
    total: dict[str, float] = {}
    for part in parts:
        for name, value in part.items():
            total[name] = total.get(name, 0.0) + value
    return total


def _thinned(ways: Iterable[tuple[int, Features]]) -> list[tuple[int, Features]]:
    by_start: dict[int, list[Features]] = {}
    for start, features in ways:
        by_start.setdefault(start, []).append(features)
    return [(start, path) for start, paths in by_start.items() for path in contenders(paths)]


def _reachable(origin: Hashable, steps: Iterable[tuple[Hashable, Hashable]]) -> set[Hashable]:
    following: dict[Hashable, list[Hashable]] = {}
    for node, neighbour in steps:
        following.setdefault(node, []).append(neighbour)
    seen, waiting = {origin}, [origin]
    while waiting:
        for node in following.get(waiting.pop(), ()):
            if node not in seen:
                seen.add(node)
                waiting.append(node)
    return seen


class Described(NamedTuple):
    """What a file says of a lattice."""

    arcs: list[Arc]
    start: Hashable
    final: Hashable
