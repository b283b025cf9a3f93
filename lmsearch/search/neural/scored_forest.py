"""The forest of the sentences that neural models have scored, with their features on its edges."""

from collections import Counter
from collections.abc import Iterable, Mapping

from lmsearch._fast.forest import PIECE_LABEL, Graph, Outline, write_all
from lmsearch.automata.conditions import Words, any_of
from lmsearch.automata.products import Intersector
from lmsearch.forest.contents import Contents
from lmsearch.forest.derivation import Derivation, records_of
from lmsearch.forest.pieces import take_children

Features = Mapping[str, float]


def scored_forest(
    rescored: Contents,
    scored: Mapping[Words, Features],
    more: Iterable[Derivation],
    weights: Mapping[str, float],
) -> Contents:
    """Each sentence has a cell, under a wrapping edge with its neural features.

    The derivations are those of `rescored`, which gains a cell, and some `more`.
    """
    wrapped = Outline(rescored.graph, _wrap(rescored.graph, [(rescored.root, 0.0, {})]))
    graph = write_all(Intersector(wrapped).product([any_of(scored)]))
    cells = [cell for _, (cell,) in graph.bundles_of(len(graph) - 1)]
    tops = [(cell, 0.0, scored[_words_in(graph, cell)]) for cell in cells]
    for derivation in more:
        cell, rest = _add(graph, derivation)
        own = derivation.score - sum(
            weights.get(n, 0.0) * v for n, v in derivation.features.items()
        )
        tops.append((cell, own, {**rest, **scored[derivation.words]}))
    contents = Contents(graph, rescored.conventions, _wrap(graph, tops))
    contents.source = rescored.source
    return contents


def _wrap(graph: Graph, tops: Iterable[tuple[int, float, Features]]) -> int:
    return graph.add_cell(
        [(((0,), score, features, None, None, ()), (cell,)) for cell, score, features in tops],
        *(PIECE_LABEL, None, False),
    )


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


def _add(graph: Graph, derivation: Derivation) -> tuple[int, Features]:
    """Its cell, and the part of its features that search computed."""
    rest, cells = Counter(derivation.features), list[int]()
    for step, rule in reversed(list(zip(*records_of(derivation), strict=True))):
        (target, payload, label, span), (source, links, features) = step, rule
        edge = (target, 0.0, features, payload, source, links), take_children(target, cells)
        cells.append(graph.add_cell([edge], label, span, False))
        rest.subtract(features)
    return cells[0], rest
