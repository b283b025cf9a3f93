"""Ready-made backends for `ls.LanguageModel`."""

from collections.abc import Mapping
from typing import Any

from lmsearch._fast.lm import SPECIAL_WORDS
from lmsearch._util.checks import finite
from lmsearch._util.tokens import words_of
from lmsearch.errors import InputError
from lmsearch.lm.backends import Ngram, NgramEntry
from lmsearch.lm.files.arpa import UNLISTED_PROB
from lmsearch.lm.neural.adapter import Transformers

__all__ = ["Dictionary", "Transformers"]


class Dictionary:
    """An n-gram backend from a mapping such as `{"the": (-1.2, -0.3), "the man": -0.5}`.

    Its order is the lowest at which every n-gram and every backoff can be used.

    Parameters
    ----------
    entries : mapping
        A key is an n-gram, as text or a tuple of words. A value is its log10 probability, alone or
        with a backoff. `<unk>`, `<s>` and `</s>` score -100 unless they are listed.
    """

    def __init__(self, entries: Mapping[Any, float | tuple[float, float]]) -> None:
        self._values: dict[Ngram, tuple[float, float]] = {
            (word,): (UNLISTED_PROB, 0.0) for word in SPECIAL_WORDS
        }
        for key, value in entries.items():
            prob, backoff = value if isinstance(value, tuple | list) else (value, 0.0)
            what = f"a value of {key!r}"
            self._values[words_of(key)] = finite(prob, what), finite(backoff, what)
        self.order = max(len(ngram) + bool(value[1]) for ngram, value in self._values.items())
        self.vocabulary = tuple(ngram[0] for ngram in self._values if len(ngram) == 1)
        for ngram in list(self._values):
            if not ngram or not all((word,) in self._values for word in ngram):
                raise InputError(f"the n-gram {ngram} is empty or has a word that is no unigram")
            self._add_missing_parts(ngram)
        self._suffixes = {ngram[1:] for ngram in self._values}
        self._prefixes = {ngram[:-1] for ngram in self._values}

    def lookup(self, ngram: Ngram) -> NgramEntry | None:
        """Finds an n-gram.

        Parameters
        ----------
        ngram : tuple of str
            Its words.

        Returns
        -------
        NgramEntry or None
            None if it is absent.
        """
        if ngram not in self._values:
            return None
        prob, backoff = self._values[ngram]
        return NgramEntry(prob, backoff, None, ngram in self._suffixes, ngram in self._prefixes)

    def _add_missing_parts(self, ngram: Ngram) -> None:
        """A prefix or suffix that pruning dropped gets the score that backing off gave it."""
        for part in (ngram[:-1], ngram[1:]):
            if part and part not in self._values:
                self._add_missing_parts(part)
                self._values[part] = self._values[part[:-1]][1] + self._values[part[1:]][0], 0.0
