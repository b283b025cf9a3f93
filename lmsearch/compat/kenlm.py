"""The interface of the `kenlm` package: `from lmsearch.compat import kenlm`.

It reads ARPA and `.lms` files. As in that package, and unlike elsewhere in this one, the words
`<s>` and `</s>` in a sentence are the markers.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import total_ordering
from typing import NamedTuple

from lmsearch._fast.lm import SENTENCE_END, SENTENCE_START, UNKNOWN, score_next
from lmsearch.errors import Error
from lmsearch.lm.loading import load
from lmsearch.lm.model import store_of

__all__ = [
    "ARPALoadComplain",
    "Config",
    "FullScoreReturn",
    "LanguageModel",
    "LoadMethod",
    "Model",
    "State",
]

_WORD = re.compile(r"\S+", re.ASCII)
_READ_DIFFERENTLY = re.compile(r"<|[\v\f]")  # Markers, and white space that only KenLM splits at.


class LoadMethod:
    LAZY, POPULATE_OR_LAZY, POPULATE_OR_READ, READ, PARALLEL_READ = range(5)


class ARPALoadComplain:
    ALL, EXPENSIVE, NONE = range(3)


@dataclass
class Config:
    """`READ` and `PARALLEL_READ` load into private memory. Nothing else here has any effect."""

    load_method: int = LoadMethod.POPULATE_OR_READ
    show_progress: bool = True
    arpa_complain: int = ARPALoadComplain.ALL


class FullScoreReturn(NamedTuple):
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
    def __init__(self, path: str | bytes | os.PathLike[str], config: Config | None = None) -> None:
        self.path = os.path.abspath(os.fsencode(path))
        self._config = config or Config()
        try:
            self._lm = load(os.fsdecode(path), mmap=self._config.load_method < LoadMethod.READ)
            self._store = store_of(self._lm, per_word=True)
        except Error as error:
            raise OSError(f"Cannot read model '{os.fsdecode(path)}' ({error})") from error
        self._start = score_next(self._store, (), SENTENCE_START)[-1]

    def __repr__(self) -> str:
        return f"<Model from {os.path.basename(self.path)!r}>"

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.path, self._config)

    @property
    def order(self) -> int:
        return self._lm.order

    def __contains__(self, word: str | bytes) -> bool:
        return self._number(_as_text(word)) != UNKNOWN

    def score(self, sentence: str | bytes, bos: bool = True, eos: bool = True) -> float:
        text = _as_text(sentence)
        if _READ_DIFFERENTLY.search(text):
            return sum(log_prob for log_prob, _, _ in self.full_scores(text, bos, eos))
        return self._lm.score(text, bos=bos, eos=eos)

    def perplexity(self, sentence: str | bytes) -> float:
        words = len(_WORD.findall(_as_text(sentence))) + 1
        return float(10 ** (-self.score(sentence) / words))

    def full_scores(
        self, sentence: str | bytes, bos: bool = True, eos: bool = True
    ) -> Iterator[tuple[float, int, bool]]:
        numbers = [self._number(word) for word in _WORD.findall(_as_text(sentence))]
        context = self._start if bos else ()
        for number in numbers + [SENTENCE_END] * bool(eos):
            prob, length, backoffs, context = score_next(self._store, context, number)
            yield prob + sum(backoffs), length, number == UNKNOWN

    def BeginSentenceWrite(self, state: State) -> None:
        state._words = self._start

    def NullContextWrite(self, state: State) -> None:
        state._words = ()

    def BaseScore(self, in_state: State, word: str, out_state: State) -> float:
        number = self._number(word)
        prob, _, backoffs, out_state._words = score_next(self._store, in_state._words, number)
        return prob + sum(backoffs)

    def BaseFullScore(self, in_state: State, word: str, out_state: State) -> FullScoreReturn:
        number = self._number(word)
        prob, length, backoffs, out_state._words = score_next(self._store, in_state._words, number)
        return FullScoreReturn(prob + sum(backoffs), length, number == UNKNOWN)

    def _number(self, word: str) -> int:
        return self._store.vocabulary.find(word) or UNKNOWN


LanguageModel = Model


def _as_text(text: str | bytes) -> str:
    return text.decode(errors="replace") if isinstance(text, bytes) else str.__str__(text)
