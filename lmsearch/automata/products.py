"""Forests that hold only the derivations which meet some conditions."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lmsearch._fast.forest import Deficits, Intersection, Outline, RuleTable, write_all
from lmsearch.automata.automaton import Automaton
from lmsearch.automata.conditions import Accepted, Condition, Listed, Required
from lmsearch.automata.phrases import PhraseAutomaton
from lmsearch.automata.subsets import SubsetAutomaton
from lmsearch.forest.contents import Contents, RankAll, SharedRules
from lmsearch.forest.forest import Forest, forest_of

SMALL_PRODUCT = 2000  # Bundles. Thinning so few would save nothing.


@dataclass(frozen=True)
class Intersector:
    """Each method gives an outline, whose root has no edges if no derivation is left."""

    outline: Outline
    may_cut: bool = True  # Wide edges into pieces, which stateful features must not see.
    ranked: Deficits | None = None  # Thinning needs it.

    def product(self, conditions: Sequence[Condition], margin: float = math.inf) -> Outline:
        """One required term at a time, so that it can be thinned before it doubles again."""
        required = [condition for condition in conditions if isinstance(condition, Required)]
        intersection = self._without_required(conditions, margin)
        for term in sorted(required, key=_shortest_spelling, reverse=True):
            intersection.meet(PhraseAutomaton([term], []), margin, SMALL_PRODUCT)
        return intersection.outline

    def frugal_product(self, conditions: Sequence[Condition]) -> Outline:
        """It has few derivations and poor ones, but some if the whole product has any."""
        required = [condition for condition in conditions if isinstance(condition, Required)]
        intersection = self._without_required(conditions, math.inf)
        intersection.meet(PhraseAutomaton(required, []), is_frugal=True)
        return intersection.outline

    def can_meet(self, conditions: Sequence[Condition]) -> bool:
        return has_derivations(self.frugal_product(conditions))

    def _without_required(self, conditions: Sequence[Condition], margin: float) -> Intersection:
        intersection = Intersection(self.outline, self.ranked, self.may_cut)
        for automaton in _automata(conditions):
            intersection.meet(automaton, margin, SMALL_PRODUCT)
        return intersection


def has_derivations(product: Outline) -> bool:
    return product.graph.edge_count > 0


def _shortest_spelling(term: Required) -> int:
    """A longer term is usually rarer, so it leaves less of the forest to the others."""
    return min(len(" ".join(phrase)) for phrase in term.phrases)


def _automata(conditions: Sequence[Condition]) -> Iterator[Automaton]:
    """Those that leave the least come first."""
    acceptors = [condition for condition in conditions if isinstance(condition, Accepted)]
    yield from map(SubsetAutomaton, sorted(acceptors, key=lambda one: not one.has_one_string))
    if listed := tuple(condition for condition in conditions if isinstance(condition, Listed)):
        yield PhraseAutomaton([], listed)


def whole_outline(contents: Contents) -> Outline:
    return (
        contents.unbuilt.outline() if contents.unbuilt else Outline(contents.graph, contents.root)
    )


def forest_like(contents: Contents, product: Outline) -> Forest:
    """`product` was made from these contents."""
    shared = contents.unbuilt.shared if contents.unbuilt and product.shared else ()
    is_parsed = contents.unbuilt is None or contents.unbuilt.is_parsed
    return forest_of(contents.like(_Product(product, shared, is_parsed)))


def built_like(contents: Contents, product: Outline) -> Forest:
    """For users, who may add to it."""
    made = contents.like(write_all(product))
    made.has_all_features = False
    return forest_of(made)


@dataclass(frozen=True)
class _Product:
    """An `Unbuilt` forest, which only search sees."""

    whole: Outline
    shared: Sequence[SharedRules]
    is_parsed: bool  # As its forest is, so that it gets the same search.

    @property
    def own_table(self) -> RuleTable:
        return self.whole.graph.table

    def outline(self) -> Outline:
        return self.whole

    def narrow_outline(self, most_labels: int, rankers: Sequence[RankAll]) -> Outline:
        return self.whole
