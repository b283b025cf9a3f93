"""What a translator returns."""

from collections.abc import Callable, Iterator
from typing import Any

from lmsearch._util.tokens import Sentence, words_within
from lmsearch.forest.derivation import Derivation, Show
from lmsearch.forest.forest import Forest
from lmsearch.search.result import Result
from lmsearch.search.task import Task
from lmsearch.translating.explanations import Explanation, explain

MAX_EXPLAINED_WORDS = 2000


class Translation(Result):
    """A `Result` whose derivations have been through `Translator.show`. It holds its forest."""

    def __init__(
        self, result: Result, task: Task, search: Any, show: Show, spell: Callable[[str], str]
    ) -> None:
        self._result, self._task, self._given_search = result, task, search
        self._show, self._spell = show, spell
        self.exact, self.stats, self.search = result.exact, result.stats, result.search

    def why_not(self, translation: Sentence) -> Explanation:
        """Says whether the grammar, the model or the search kept a translation from being chosen.

        It runs more searches, with the same models, features and target.

        Parameters
        ----------
        translation : str or iterable of str
            Such as a reference.

        Returns
        -------
        Explanation
            Its `kind` tells which.
        """
        words = words_within(translation, MAX_EXPLAINED_WORDS)
        spelt = tuple(map(self._spell, words))
        return explain(self._task, self._given_search, self.best, words, spelt, self._show)

    def _derivations(self, unique: bool) -> Iterator[Derivation]:
        return map(self._show, self._result.derivations(unique=unique))

    def _to_forest(self) -> Forest:
        return self._result.to_forest()

    def _mbr(self, k: int, scale: float) -> Derivation | None:
        chosen = self._result.mbr(k, scale=scale)
        return chosen and self._show(chosen)
