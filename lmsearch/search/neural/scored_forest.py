"""The forest of the sentences that neural models have scored, with their features on its edges."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from lmsearch._fast.forest import PIECE_LABEL, Graph, Outline, write_all
from lmsearch.automata.conditions import Words, any_of
from lmsearch.automata.products import Intersector
from lmsearch.forest.contents import Contents

Features = Mapping[str, float]


def scored_forest(
    parts: Sequence[tuple[Contents, Iterable[Words]]], features_of: Callable[[Words], Features]
) -> Contents:
    """Each sentence has a cell, under a wrapping edge with its neural features.

    A part is a rescored forest, which gains a cell, and the sentences to take from it.
    """
    graph, cells = Graph(), list[int]()
    for rescored, sentences in parts:
        wrapped = Outline(rescored.graph, _wrap(rescored.graph, {rescored.root: {}}))
        write_all(Intersector(wrapped).product([any_of(sentences)]), graph)
        cells += [cell for _, (cell,) in graph.bundles_of(len(graph) - 1)]
    _wrap(graph, {cell: features_of(_words_in(graph, cell)) for cell in cells})
    return parts[0][0].like(graph)


def _wrap(graph: Graph, cells: Mapping[int, Features]) -> int:
    edges: list[Any] = [(((0,), 0.0, cells[cell], None, None, ()), (cell,)) for cell in cells]
    return graph.add_cell(edges, PIECE_LABEL, None, False)


def _words_in(graph: Graph, cell: int) -> Words:
    """Of its first derivation."""
    words, waiting = [], list[object]([cell])
    while waiting:
        if isinstance(item := waiting.pop(), int):
            rules, children = graph.bundles_of(item)[0]
            target = graph.rule(rules[0])[0]
            waiting += (children[i] if isinstance(i, int) else i for i in reversed(target))
        elif isinstance(item, str):
            words.append(item)
    return tuple(words)
