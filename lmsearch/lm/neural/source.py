"""Neural backends: an opaque state, an unbounded context, and words scored in batches."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.lm import SPECIAL_WORDS, Store
from lmsearch._util.checks import finite, method_name
from lmsearch.errors import InputError

UNKNOWN_WORD, END = "<unk>", "</s>"
SENTENCES_PER_BATCH = 128


class NeuralBackend(Protocol):
    """Any model that reads a sentence from left to right. Two methods are optional.

    `given(source)` returns the backend for the translations of one input. `guess(states, words)`
    gives, by state and then word, a cheap guess at each log10 probability that is seldom too low.
    """

    def start(self) -> Any:
        """Begins a sentence.

        Returns
        -------
        object
            The state before its first word.
        """

    def extend(self, pairs: Sequence[tuple[Any, str]], /) -> Iterable[tuple[float, Any]]:
        """Scores words after states. A state can be extended many times, so it must never change.

        Parameters
        ----------
        pairs : sequence of tuple
            Each is a state and a word. `</s>` ends the sentence.

        Returns
        -------
        iterable of tuple
            Each word's log10 probability, and the state after it.
        """


def is_neural(backend: object) -> bool:
    """A class that also has an n-gram backend's methods is taken as one."""
    methods = "start", "extend", "logprob", "lookup"
    return [callable(getattr(backend, name, None)) for name in methods] == [1, 1, 0, 0]


class NeuralSource:
    """Asks a neural backend, and checks what it answers."""

    is_fixed = False

    def __init__(self, backend: Any) -> None:
        if isinstance(backend, type):
            raise TypeError(f"expected a backend, not its class; write {backend.__name__}()")
        self.backend = backend

    def pickled(self) -> tuple[Any, str | None]:
        return self, None

    def open(self) -> Store:
        raise InputError(
            "a neural model has no n-grams or order: it scores sentences from their start, and "
            "serves left-to-right search"
        )

    @property
    def has_guesses(self) -> bool:
        return hasattr(self.backend, "guess")

    def given(self, source: Any) -> "NeuralSource":
        return NeuralSource(self.backend.given(source)) if hasattr(self.backend, "given") else self

    def guess(self, states: Sequence[Any], words: Sequence[str]) -> NDArray[np.float64]:
        guesses = np.asarray(self.backend.guess(states, words), np.float64)
        if guesses.shape != (len(states), len(words)) or not np.isfinite(guesses).all():
            method = method_name(self.backend, "guess")
            raise InputError(f"{method} must return a finite number for each state and each word")
        return guesses

    def knows(self, word: str) -> bool:
        has_words = hasattr(self.backend, "__contains__")
        return word not in SPECIAL_WORDS and (not has_words or word in self.backend)

    def spelling(self, word: str) -> str:
        """A word of running text, as the backend gets it."""
        return word if self.knows(word) else UNKNOWN_WORD

    def extend(self, pairs: Sequence[tuple[Any, str]]) -> list[tuple[float, Any]]:
        method, given = method_name(self.backend, "extend"), self.backend.extend(list(pairs))
        if not isinstance(given, Iterable):
            raise TypeError(f"{method} must return a (score, state) for each pair, not {given!r}")
        answers = list(given)
        if len(answers) != len(pairs):
            raise InputError(f"{method} gave {len(answers)} answers for {len(pairs)} pairs")
        for wrong in (a for a in answers if not isinstance(a, tuple | list) or len(a) != 2):
            raise TypeError(f"{method} must return a (score, state) for each pair, not {wrong!r}")
        return [
            (finite(score, f"the score from {method} for {word!r}"), state)
            for (score, state), (_, word) in zip(answers, pairs, strict=True)
        ]

    def score_all(self, sentences: Sequence[Sequence[str]], bos: bool, eos: bool) -> list[float]:
        if not bos:
            raise InputError("a neural model scores only from the start of a sentence")
        spelled = [(*map(self.spelling, words), *[END] * bool(eos)) for words in sentences]
        ordered, scores = (
            sorted(set(spelled)),
            dict[tuple[str, ...], float](),
        )  # Neighbours share the most.
        for first in range(0, len(ordered), SENTENCES_PER_BATCH):
            some = ordered[first : first + SENTENCES_PER_BATCH]
            scores.update(zip(some, self._score_together(some), strict=True))
        return [scores[words] for words in spelled]

    def _score_together(self, sentences: Sequence[tuple[str, ...]]) -> list[float]:
        """A position at a time, and a prefix that sentences share only once."""
        states: dict[tuple[str, ...], Any] = {(): self.backend.start()}
        totals = [0.0] * len(sentences)
        for length in range(1, max(map(len, sentences)) + 1):
            long_enough = [(n, w[:length]) for n, w in enumerate(sentences) if len(w) >= length]
            prefixes = list(dict.fromkeys(prefix for _, prefix in long_enough))
            pairs = [(states[prefix[:-1]], prefix[-1]) for prefix in prefixes]
            answers = dict(zip(prefixes, self.extend(pairs), strict=True))
            states = {prefix: state for prefix, (_, state) in answers.items()}
            for number, prefix in long_enough:
                totals[number] += answers[prefix][0]
        return totals
