"""A result as another decoder would print it."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from lmsearch.forest.derivation import Derivation
from lmsearch.forest.forest import Forest
from lmsearch.search.result import Result

Print = Callable[[Derivation], Derivation]


def printed(
    derivation: Derivation, spell: Callable[[str], str], absent: Collection[str] = ()
) -> Derivation:
    """With its words respelled, and without the features that its decoder would not have."""
    features = {name: value for name, value in derivation.features.items() if name not in absent}
    return replace(derivation, words=tuple(map(spell, derivation.words)), features=features)


class PrintedResult(Result):
    """Its forest, and its derivations' trees, keep the words that the models scored."""

    def __init__(self, result: Result, show: Print) -> None:
        self._result, self._show = result, show
        self.exact, self.stats, self.search = result.exact, result.stats, result.search

    def derivations(self, *, unique: bool = False) -> Iterator[Derivation]:
        return map(self._show, self._result.derivations(unique=unique))

    def to_forest(self) -> Forest:
        return self._result.to_forest()

    def mbr(self, k: int = 100, *, scale: float = 1.0) -> Derivation | None:
        chosen = self._result.mbr(k, scale=scale)
        return chosen and self._show(chosen)
