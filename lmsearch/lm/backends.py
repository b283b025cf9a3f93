"""The backend seam: what a model written in Python answers, and the checks on its answers."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Protocol

from lmsearch._fast.lm import MAX_ORDER, SPECIAL_WORDS, BackendStore, Store, Vocabulary
from lmsearch._util.checks import at_least, finite, method_name
from lmsearch._util.tokens import checked_word
from lmsearch.errors import InputError, LimitError

Ngram = tuple[str, ...]

LARGEST_VALUE = 1e30  # Values are kept in single precision.


@dataclass(frozen=True, slots=True)
class NgramEntry:
    """What an n-gram backend knows of one n-gram. Values are log10.

    Parameters
    ----------
    prob : float
        Of its last word, after the others.
    backoff : float
        Charged when it is a context that the next word does not continue.
    rest : float, optional
        Charged while the words before it are unknown. By default it is `prob`.
    extends_left : bool
        Whether it may end a longer n-gram.
    extends_right : bool
        Whether it may start one.
    """

    prob: float
    backoff: float = 0.0
    rest: float | None = None
    extends_left: bool = True
    extends_right: bool = True


class BlackBoxBackend(Protocol):
    """Any model that looks at most `order - 1` words back. Its fragments get full state."""

    @property
    def order(self) -> int:
        """One more than the most words of context that it looks at."""

    def logprob(self, context: Ngram, word: str, /) -> float:
        """Scores one word.

        Parameters
        ----------
        context : tuple of str
            It can be short, and starts a sentence with `<s>`.
        word : str
            The next word.

        Returns
        -------
        float
            Its log10 probability.
        """


class NgramBackend(Protocol):
    """A backoff model. Its fragments get minimized state."""

    @property
    def order(self) -> int:
        """The length of its longest n-grams."""

    def lookup(self, ngram: Ngram, /) -> NgramEntry | None:
        """Finds an n-gram. Its prefix and its suffix must have entries too.

        Parameters
        ----------
        ngram : tuple of str
            Its words.

        Returns
        -------
        NgramEntry or None
            None if it is absent.
        """


Backend = BlackBoxBackend | NgramBackend


class StoreBackend(ABC):
    """A backend that search can ask without going through Python."""

    @abstractmethod
    def open_store(self) -> Store:
        """For one search or query."""


def check_order(order: int, what: str) -> int:
    if at_least(1, order, what) > MAX_ORDER:
        raise LimitError(f"the order is above the limit of {MAX_ORDER}")
    return int(order)


class CheckedBackend:
    """Asks either kind of backend in one way, and checks what it answers."""

    is_fixed = False

    def __init__(self, backend: Any) -> None:
        self._is_ngram = callable(getattr(backend, "lookup", None))
        method = "lookup" if self._is_ngram else "logprob"
        if not callable(getattr(backend, method, None)) or not hasattr(backend, "order"):
            raise TypeError(
                f"{backend!r} is not a backend, which has `order` and either `logprob` or "
                "`lookup`, or else `start` and `extend`; to read a model file, use ls.load"
            )
        self.backend = backend
        self._method = method_name(backend, method)
        self._order = check_order(backend.order, method_name(backend, "order"))
        words: Iterable[str] | None = getattr(backend, "vocabulary", None)
        self._vocabulary = None if words is None else Vocabulary.of(map(checked_word, words))
        self._fingerprint = int.from_bytes(os.urandom(4), "little")

    def pickled(self) -> tuple[Any, str | None]:
        return self, None

    def open(self) -> Store:
        if isinstance(self.backend, StoreBackend):
            store = self.backend.open_store()
        else:
            store = BackendStore(self, self._order, self._vocabulary)
        store.fingerprint = self._fingerprint
        return store

    def knows(self, word: str) -> bool:
        if self._is_ngram:
            return self.backend.lookup((word,)) is not None
        return not hasattr(self.backend, "__contains__") or word in self.backend

    def entry(self, ngram: Ngram) -> tuple[float, float, float, bool, bool] | None:
        """The probability, backoff, rest cost and extends bits."""
        if not self._is_ngram:
            # `<s>` is only ever context, so a black box is not asked to predict it.
            given = 0 if ngram[-1] == "<s>" else self.backend.logprob(ngram[:-1], ngram[-1])
            prob = self._checked(given, "the result", ngram)
            return prob, 0.0, prob, True, True
        entry = self.backend.lookup(ngram)
        if entry is None and len(ngram) == 1:
            needed = ", ".join(SPECIAL_WORDS)
            raise InputError(
                f"{self._method} has no entry for {ngram}; {needed} and every word need one"
            )
        return None if entry is None else self._unpack(entry, ngram)

    def _unpack(self, entry: object, ngram: Ngram) -> tuple[float, float, float, bool, bool]:
        if not isinstance(entry, NgramEntry):
            raise TypeError(f"{self._method} must return an NgramEntry or None, not {entry!r}")
        prob = self._checked(entry.prob, "the prob", ngram)
        backoff = self._checked(entry.backoff, "the backoff", ngram) * (len(ngram) < self._order)
        rest = prob if entry.rest is None else self._checked(entry.rest, "the rest", ngram)
        return prob, backoff, rest, bool(entry.extends_left), bool(entry.extends_right or backoff)

    def _checked(self, value: object, what: str, ngram: Ngram) -> float:
        if type(value) is float and abs(value) < LARGEST_VALUE:
            return value
        what = f"{what} of {self._method} for {ngram}"
        number = finite(value, what)
        if abs(number) >= LARGEST_VALUE:
            raise InputError(f"{what} must lie within {LARGEST_VALUE:g} of 0, not at {number:g}")
        return number
