"""The forest of the sentences that neural models have scored, with their features on its edges."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from lmsearch._fast.forest import Graph, write_all
from lmsearch.automata.conditions import Words, any_of
from lmsearch.automata.products import Intersector, whole_outline
from lmsearch.forest.contents import Contents
from lmsearch.forest.derivation import Derivation, records_of
from lmsearch.forest.weights import Weights

Described = tuple[Any, tuple[int, ...]]  # An edge, as a rule's description and its children.


class ScoredForest:
    """It starts with a rescored forest's derivations of some sentences."""

    def __init__(self, rescored: Contents, sentences: Iterable[Words]) -> None:
        self._rescored = rescored
        self._graph = write_all(Intersector(whole_outline(rescored)).product([any_of(sentences)]))
        self._root_notes = self._graph.annotation(len(self._graph) - 1)
        self._words: list[Words] = []  # By cell. The product has only one string in each.
        for cell in range(len(self._graph) - 1):
            rules, children = self._graph.bundles_of(cell)[0]
            self._words.append(self._words_of((self._graph.rule(rules[0]), children)))
        tops = _edges_in(self._graph, len(self._graph) - 1)
        self._tops = [(self._words_of(edge), edge) for edge in tops]

    def add(self, derivation: Derivation, weights: Mapping[str, float]) -> None:
        """Its root's edge gets all of its score and features that its steps do not hold."""
        (root, *steps), (root_rule, *rules) = records_of(derivation)
        rest, cells = Counter(derivation.features), list[int]()
        for (target, payload, label, span), (source, links, features) in zip(
            reversed(steps), reversed(rules), strict=True
        ):
            edge = (target, 0.0, features, payload, source, links), _children(target, cells)
            cells.append(self._graph.add_cell([edge], label, span, False))
            rest.subtract(features)
        own = derivation.score - Weights({n: weights.get(n, 0.0) for n in rest}).dot(
            derivation.features
        )
        top = root[0], own, rest, root[1], *root_rule[:2]
        self._tops.append((derivation.words, (top, _children(root[0], cells))))

    def finished(self, features_of: Callable[[Words], Mapping[str, float]]) -> Contents:
        edges: list[Described] = [
            ((*rule[:2], {**rule[2], **features_of(words)}, *rule[3:]), children)
            for words, (rule, children) in self._tops
        ]
        root = self._graph.add_cell(edges, *self._root_notes, False)
        contents = Contents(self._graph, self._rescored.conventions, root)
        contents.source = self._rescored.source
        return contents

    def _words_of(self, edge: Described) -> Words:
        (target, *_), children = edge
        parts = (self._words[children[i]] if isinstance(i, int) else (i,) for i in target)
        return tuple(word for part in parts for word in part if isinstance(word, str))


def _edges_in(graph: Graph, cell: int) -> list[Described]:
    return [(graph.rule(n), children) for rules, children in graph.bundles_of(cell) for n in rules]


def _children(target: Iterable[object], cells: list[int]) -> tuple[int, ...]:
    """Takes them from the end of the list, where the first in the output lies last."""
    by_gap = {item: cells.pop() for item in target if isinstance(item, int)}
    return tuple(by_gap[gap] for gap in range(len(by_gap)))
