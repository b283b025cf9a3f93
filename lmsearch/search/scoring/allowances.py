"""Lets prefixes compare when some have paid for a word that neural models find very costly.

A name in another script can cost them 20 in log10, and a prefix that puts it off would then always
lead. So a prefix that has such a word gets an *allowance* until the sentence ends, if the word is
in the best sentence without the neural models.
"""

from collections import Counter
from collections.abc import Iterable

USUAL_COST = 2.5  # Of a word, in log10. Only what lies beyond it is allowed for.


class Allowances:
    def __init__(self, expected: Iterable[str], unit: float) -> None:
        self._expected, self._usual = Counter(expected), USUAL_COST * unit
        self._by_word: dict[str, float] = {}

    def observe(self, word: str, cost: float) -> None:
        """A word's allowance is the least by which its cost has yet exceeded the usual."""
        if word in self._expected:
            allowance = max(0.0, cost - self._usual)
            self._by_word[word] = min(allowance, self._by_word.get(word, allowance))

    def after(self, used: tuple[str, ...], token: object) -> tuple[str, ...]:
        """The words with an allowance that a prefix has, once it has one more token."""
        if isinstance(token, str) and self._by_word.get(token):
            return (*used, token) if used.count(token) < self._expected[token] else used
        return used

    def total(self, used: tuple[str, ...]) -> float:
        return sum(self._by_word[word] for word in used)
