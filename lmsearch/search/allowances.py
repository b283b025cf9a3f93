"""Lets prefixes compare when some have paid for a word that neural models find very costly.

The n-gram models' estimate stands in for theirs, but a name in another script can cost them 20 more
in log10. A prefix that puts it off would then always lead. So a prefix that has such a word gets an
*allowance* until the sentence ends, if the word is in the best sentence of the n-gram models alone.
"""

from collections import Counter
from collections.abc import Iterable

USUAL_SURPRISE = 1.0  # In log10. Only what lies beyond it is allowed for.


class Allowances:
    def __init__(self, expected: Iterable[str], unit: float) -> None:
        self._expected, self._usual = Counter(expected), USUAL_SURPRISE * unit
        self._by_word: dict[str, float] = {}

    def observe(self, word: str, surprise: float) -> None:
        """A word's allowance is the least by which it has yet fallen short of its estimate."""
        if word in self._expected:
            allowance = max(0.0, -surprise - self._usual)
            self._by_word[word] = min(allowance, self._by_word.get(word, allowance))

    def after(self, used: tuple[str, ...], token: object) -> tuple[str, ...]:
        """The words with an allowance that a prefix has, once it has one more token."""
        if isinstance(token, str) and self._by_word.get(token):
            return (*used, token) if used.count(token) < self._expected[token] else used
        return used

    def total(self, used: tuple[str, ...]) -> float:
        return sum(self._by_word[word] for word in used)
