"""The interface of the `kenlm` package: `from lmsearch.compat import kenlm`.

It reads ARPA files, `.lms` files and KenLM's binaries. As in that package, and unlike elsewhere in
this one, words are bytes in any encoding, and `<s>` and `</s>` in a sentence are the markers.
"""

import os
import re
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import total_ordering
from typing import NamedTuple

from lmsearch._fast.lm import (
    SENTENCE_END,
    SENTENCE_START,
    UNKNOWN,
    SentenceScorer,
    Store,
    score_next,
)
from lmsearch.errors import Error
from lmsearch.lm.files.model_files import read_model
from lmsearch.lm.model import model_of, store_of
from lmsearch.lm.ngrams import Ngrams
from lmsearch.lm.scratch import Scratch
from lmsearch.lm.stores.building import StoreOptions, build_store

__all__ = [
    "ARPALoadComplain",
    "Config",
    "FullScoreReturn",
    "LanguageModel",
    "LoadMethod",
    "Model",
    "State",
    "install",
]

_MARKERS = {b"<s>": SENTENCE_START, b"</s>": SENTENCE_END}
_READ_DIFFERENTLY = re.compile(r"<|[\v\f]")  # Markers, and white space that only KenLM splits at.


def install() -> None:
    """Makes `import kenlm` give this module. Call it before importing a library that uses KenLM."""
    this = sys.modules[__name__]
    if sys.modules.get("kenlm") not in (None, this):
        message = "kenlm has been imported already, and the modules that imported it keep it"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    sys.modules["kenlm"] = this


class LoadMethod:
    """The values of `Config.load_method`."""

    LAZY, POPULATE_OR_LAZY, POPULATE_OR_READ, READ, PARALLEL_READ = range(5)


class ARPALoadComplain:
    """The values of `Config.arpa_complain`."""

    ALL, EXPENSIVE, NONE = range(3)


@dataclass
class Config:
    """How to load a model.

    Parameters
    ----------
    load_method : int
        `LoadMethod.READ` and `PARALLEL_READ` load into private memory.
    show_progress : bool
        It has no effect.
    arpa_complain : int
        It has no effect.
    """

    load_method: int = LoadMethod.POPULATE_OR_READ
    show_progress: bool = True
    arpa_complain: int = ARPALoadComplain.ALL


class FullScoreReturn(NamedTuple):
    """One word's score.

    Parameters
    ----------
    log_prob : float
        In log10.
    ngram_length : int
        Of the n-gram that matched.
    oov : bool
        Whether the model lacks the word.
    """

    log_prob: float
    ngram_length: int
    oov: bool


@total_ordering
class State:
    """The context that can still matter, for `Model.BaseScore`."""

    def __init__(self) -> None:
        self._words: tuple[int, ...] = ()

    def __eq__(self, other: object) -> bool:
        return self._words == other._words if isinstance(other, State) else NotImplemented

    def __lt__(self, other: "State") -> bool:
        return (len(self._words), self._words) < (len(other._words), other._words)

    def __hash__(self) -> int:
        return hash(self._words)


class Model:
    """An n-gram model, as the `kenlm` package has it.

    Parameters
    ----------
    path : path or bytes
        Any file that `lmsearch.load` reads.
    config : Config, optional
        How to load it.
    """

    def __init__(self, path: str | bytes | os.PathLike[str], config: Config | None = None) -> None:
        self.path = os.path.abspath(os.fsencode(path))
        self._config = config or Config()
        try:
            self._store = _read(os.fsdecode(path), self._config.load_method < LoadMethod.READ)
        except Error as error:
            raise OSError(f"Cannot read model '{os.fsdecode(path)}' ({error})") from error
        self._start = score_next(self._store, (), SENTENCE_START)[-1]

    def __repr__(self) -> str:
        return f"<Model from {os.path.basename(self.path)!r}>"

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.path, self._config)

    @property
    def order(self) -> int:
        """The length of its longest n-grams."""
        return self._store.order

    def __contains__(self, word: str | bytes) -> bool:
        return self._number(_as_bytes(word)) != UNKNOWN

    def score(self, sentence: str | bytes, bos: bool = True, eos: bool = True) -> float:
        """Scores a sentence.

        Parameters
        ----------
        sentence : str or bytes
            Words between white space.
        bos : bool
            Whether the words follow `<s>`.
        eos : bool
            Whether `</s>` follows them.

        Returns
        -------
        float
            Its log10 probability.
        """
        text = _plain_text(sentence)
        if text is None:
            return sum(log_prob for log_prob, _, _ in self.full_scores(sentence, bos, eos))
        return SentenceScorer(self._store, bos, eos).score(text)

    def perplexity(self, sentence: str | bytes) -> float:
        """Scores a sentence, after `<s>` and with `</s>`.

        Parameters
        ----------
        sentence : str or bytes
            Words between white space.

        Returns
        -------
        float
            Its perplexity for each word and the end.
        """
        words = len(_as_bytes(sentence).split()) + 1
        return float(10 ** (-self.score(sentence) / words))

    def full_scores(
        self, sentence: str | bytes, bos: bool = True, eos: bool = True
    ) -> Iterator[tuple[float, int, bool]]:
        """Scores each word of a sentence.

        Parameters
        ----------
        sentence : str or bytes
            Words between white space.
        bos : bool
            Whether the words follow `<s>`.
        eos : bool
            Whether `</s>` follows them.

        Yields
        ------
        tuple
            As a `FullScoreReturn`.
        """
        numbers = [self._number(word) for word in _as_bytes(sentence).split()]
        context = self._start if bos else ()
        for number in numbers + [SENTENCE_END] * bool(eos):
            prob, length, backoffs, context = score_next(self._store, context, number)
            yield prob + sum(backoffs), length, number == UNKNOWN

    def BeginSentenceWrite(self, state: State) -> None:
        """Sets a state to the start of a sentence.

        Parameters
        ----------
        state : State
            It is changed in place.
        """
        state._words = self._start

    def NullContextWrite(self, state: State) -> None:
        """Sets a state to no context.

        Parameters
        ----------
        state : State
            It is changed in place.
        """
        state._words = ()

    def BaseScore(self, in_state: State, word: str, out_state: State) -> float:
        """Scores one word.

        Parameters
        ----------
        in_state : State
            The context.
        word : str
            The next word.
        out_state : State
            It is set to the context after the word.

        Returns
        -------
        float
            Its log10 probability.
        """
        number = self._number(_as_bytes(word))
        prob, _, backoffs, out_state._words = score_next(self._store, in_state._words, number)
        return prob + sum(backoffs)

    def BaseFullScore(self, in_state: State, word: str, out_state: State) -> FullScoreReturn:
        """Scores one word, with an account.

        Parameters
        ----------
        in_state : State
            The context.
        word : str
            The next word.
        out_state : State
            It is set to the context after the word.

        Returns
        -------
        FullScoreReturn
            Its score, and what matched.
        """
        number = self._number(_as_bytes(word))
        prob, length, backoffs, out_state._words = score_next(self._store, in_state._words, number)
        return FullScoreReturn(prob + sum(backoffs), length, number == UNKNOWN)

    def _number(self, word: bytes) -> int:
        return _MARKERS.get(word) or self._store.word_number(word)


LanguageModel = Model


def _read(path: str, mmap: bool) -> Store:
    source = read_model(path, Scratch(), mmap=mmap, any_encoding=True)
    store = build_store(source, StoreOptions()) if isinstance(source, Ngrams) else source
    return store_of(model_of(store), per_word=True)


def _as_bytes(text: str | bytes) -> bytes:
    return bytes(text) if isinstance(text, bytes) else str.encode(text)


def _plain_text(sentence: str | bytes) -> str | None:
    """The sentence, if the compiled scorer would read it as KenLM does."""
    try:
        text = sentence.decode() if isinstance(sentence, bytes) else str.__str__(sentence)
    except UnicodeDecodeError:
        return None
    return None if _READ_DIFFERENTLY.search(text) else text
