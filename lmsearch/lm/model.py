"""The language model as users see it."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lmsearch._fast.core import Marker
from lmsearch._fast.lm import (
    SENTENCE_END,
    SENTENCE_START,
    UNKNOWN,
    SentenceScorer,
    Store,
    encode_sentences,
    join_states,
    score_all_next,
    score_ids,
    score_next,
    score_tokens,
)
from lmsearch._util.caching import cached_property
from lmsearch._util.checks import at_least
from lmsearch._util.files import StrPath
from lmsearch._util.threads import map_ahead, workers_for
from lmsearch._util.tokens import (
    Sentence,
    Token,
    check_markers,
    checked_word,
    text_batches,
    text_of,
    words_of,
)
from lmsearch.errors import InputError
from lmsearch.lm.backends import Backend, CheckedBackend
from lmsearch.lm.files.model_files import write_model
from lmsearch.lm.fragments import Fragment, State, fingerprint_of
from lmsearch.lm.neural.source import NeuralBackend, NeuralSource, is_neural
from lmsearch.lm.predictions import Scores, WordScore, best_words
from lmsearch.lm.sources import ModelSource, OwnStore, unpickled
from lmsearch.lm.stores.table_store import with_words


class LanguageModel:
    """A model from `ls.load`, or over a backend of yours. Scores are log10.

    Any number of threads can share one.

    Parameters
    ----------
    backend : BlackBoxBackend, NgramBackend or NeuralBackend
        Any object with the methods of one of these.
    """

    def __init__(self, backend: Backend | NeuralBackend) -> None:
        check = NeuralSource if is_neural(backend) else CheckedBackend
        self._source: ModelSource = check(backend)

    def __repr__(self) -> str:
        if neural := neural_of(self):
            return f"<LanguageModel over the neural {type(neural.backend).__name__}>"
        return f"<LanguageModel of order {self.order} with {self.rest} rest costs>"

    def __getstate__(self) -> tuple[Any, str | None]:
        return self._source.pickled()

    def __setstate__(self, state: tuple[Any, str | None]) -> None:
        self._source = unpickled(*state)

    def __copy__(self) -> "LanguageModel":
        return self  # It is immutable.

    def __deepcopy__(self, memo: Any) -> "LanguageModel":
        return self

    @property
    def order(self) -> int:
        """The length of its longest n-grams."""
        return self._store.order

    @property
    def rest(self) -> str:
        """The kind of rest costs that fragments and searches use."""
        return self._store.rest

    @cached_property
    def vocabulary(self) -> tuple[str, ...]:
        """The words by id: `<unk>`, `<s>`, `</s>`, and then the others."""
        return tuple(store_of(self, numbered=True).vocabulary)

    def __contains__(self, word: str) -> bool:
        """Whether the model knows a word. It does not know `<unk>`, `<s>` or `</s>` as words."""
        if neural := neural_of(self):
            return isinstance(word, str) and neural.knows(str.__str__(word))
        return isinstance(word, str) and self._store.word_number(str.__str__(word)) != UNKNOWN

    def given(self, source: Any) -> "LanguageModel":
        """The model of one input's translations. Search asks for it with `forest.source`.

        Parameters
        ----------
        source : str
            The input.

        Returns
        -------
        LanguageModel
            Itself, unless it is a neural model that reads the source.
        """
        neural = neural_of(self)
        return (
            self if neural is None or (own := neural.given(source)) is neural else model_over(own)
        )

    def save(self, path: StrPath) -> None:
        """Writes the model.

        Parameters
        ----------
        path : path
            A binary model if it ends in `.lms`, and otherwise an ARPA file.
        """
        write_model(path, self._store)

    def score(self, sentence: Sentence, *, bos: bool = True, eos: bool = True) -> float:
        """Scores a sentence.

        Parameters
        ----------
        sentence : str or iterable of str
            Words between spaces, or the words themselves.
        bos : bool
            Whether the words follow `<s>`.
        eos : bool
            Whether `</s>` follows them.

        Returns
        -------
        float
            Its log10 probability.
        """
        if isinstance(self._source, NeuralSource):
            return self._source.score_all([words_of(sentence)], bos, eos)[0]
        return self._scorer(bos, eos).score(text_of(sentence))

    def score_batch(
        self, sentences: Iterable[Sentence], *, bos: bool = True, eos: bool = True, threads: int = 1
    ) -> Scores:
        """Scores many sentences, faster than one by one.

        Parameters
        ----------
        sentences : iterable of sentences
            Each is a string, or its words.
        bos : bool
            Whether the words follow `<s>`.
        eos : bool
            Whether `</s>` follows them.
        threads : int
            How many share the work.

        Returns
        -------
        ndarray
            Each sentence's `score`.
        """

        def score_some(texts: tuple[str, ...]) -> Scores:
            if neural := neural_of(self):
                return np.array(neural.score_all(list(map(words_of, texts)), bos, eos))
            return self._scorer(bos, eos).totals(texts)["score"]

        workers = workers_for(at_least(1, threads, "threads"))
        return np.concatenate(
            [np.zeros(0), *map_ahead(score_some, text_batches(sentences), workers)]
        )

    def explain(self, sentence: Sentence, *, bos: bool = True, eos: bool = True) -> list[WordScore]:
        """Gives an account of a sentence's score.

        Parameters
        ----------
        sentence : str or iterable of str
            Words between spaces, or the words themselves.
        bos : bool
            Whether the words follow `<s>`.
        eos : bool
            Whether `</s>` follows them.

        Returns
        -------
        list of WordScore
            One for each word, and then one for any `</s>`.
        """
        store = store_of(self, per_word=True)
        words = [(word, store.word_number(word)) for word in words_of(sentence)]
        context: tuple[int, ...] = (SENTENCE_START,) if bos else ()
        accounts = []
        for word, number in words + [("</s>", SENTENCE_END)] * bool(eos):
            prob, length, backoffs, _ = score_next(store, context, number)
            score = prob + sum(backoffs)
            accounts.append(WordScore(word, score, prob, length, backoffs, number == UNKNOWN))
            context = (*context, number)[-self.order :]
        return accounts

    def distribution(self, context: Sentence = (), *, bos: bool = True) -> Scores:
        """Scores every word that could come next.

        Parameters
        ----------
        context : str or iterable of str
            The words so far.
        bos : bool
            Whether the words follow `<s>`.

        Returns
        -------
        ndarray
            In the order of `vocabulary`. The score of `<s>` is -inf.
        """
        store = store_of(self, numbered=True, per_word=True)
        numbers = [store.word_number(word) for word in words_of(context)[-self.order :]]
        return score_all_next(store, (SENTENCE_START,) * bool(bos) + tuple(numbers))

    def top_words(
        self, context: Sentence = (), k: int = 10, *, bos: bool = True
    ) -> list[tuple[str, float]]:
        """Finds the likeliest next words.

        Parameters
        ----------
        context : str or iterable of str
            The words so far.
        k : int
            How many.
        bos : bool
            Whether the words follow `<s>`.

        Returns
        -------
        list of tuple
            Each word with its score, best first.
        """
        return best_words(self.vocabulary, self.distribution(context, bos=bos), k)

    def encode(self, sentences: Iterable[Sentence]) -> NDArray[np.uint32]:
        """Turns text into word ids, for `score_ids`.

        Parameters
        ----------
        sentences : iterable of sentences
            Each is a string, or its words.

        Returns
        -------
        ndarray
            The ids end to end, with that of `</s>` after each sentence.
        """
        texts = (text for batch in text_batches(sentences) for text in batch)
        return encode_sentences(store_of(self, numbered=True), texts)

    def score_ids(self, ids: ArrayLike) -> NDArray[np.float32]:
        """Scores word ids. Each sentence follows an `<s>`.

        Parameters
        ----------
        ids : array_like
            As from `encode`.

        Returns
        -------
        ndarray
            Each id's log10 probability.
        """
        store, given = store_of(self, numbered=True, per_word=True), np.asarray(ids)
        if given.ndim != 1 or (given.size and given.dtype.kind not in "iu"):
            raise TypeError("expected a flat array of word ids")
        if given.size and not 0 <= given.min() <= given.max() < store.word_count():
            raise InputError("a word id is not in the model's vocabulary")
        return score_ids(store, given.astype(np.uint32))

    def fragment(self, words: str | Iterable[Token]) -> Fragment:
        """Scores a piece of a sentence.

        Parameters
        ----------
        words : str or iterable
            They may start with `BOS` or end with `EOS`.

        Returns
        -------
        Fragment
            Its score and state.
        """
        tokens: tuple[Token, ...]
        if isinstance(words, str):
            tokens = words_of(words)
        else:
            tokens = tuple(w if isinstance(w, Marker) else checked_word(w) for w in words)
            check_markers(tokens)
        score, state = score_tokens(self._store, tokens)
        return Fragment(score, State(*state, self._store.fingerprint))

    def join(self, *fragments: Fragment) -> Fragment:
        """Puts fragments side by side, from their states alone.

        Parameters
        ----------
        *fragments : Fragment
            From this model, in order.

        Returns
        -------
        Fragment
            As if their words had been scored together.
        """
        correction, state = join_states(self._store, [self._unpack(f) for f in fragments])
        score = sum(fragment.score for fragment in fragments) + correction
        return Fragment(score, State(*state, self._store.fingerprint))

    def _unpack(
        self, fragment: Fragment
    ) -> tuple[tuple[Token, ...], tuple[Token, ...], bool, bool]:
        if not isinstance(fragment, Fragment):
            raise TypeError(f"expected a fragment from lm.fragment or lm.join, not {fragment!r}")
        state = fragment.state
        if fingerprint_of(state) != self._store.fingerprint:
            raise InputError("this fragment's state comes from another model")
        return state.left, state.right, state.closed, state.anchored

    @property
    def _store(self) -> Store:
        return self._source.open()

    def _scorer(self, bos: bool, eos: bool) -> SentenceScorer:
        return SentenceScorer(store_of(self, per_word=not eos), bos, eos)


# What the rest of the package may ask of a model, beyond what users may.


def model_of(store: Store, mapped_path: str | None = None) -> LanguageModel:
    return model_over(OwnStore(store, mapped_path))


def model_over(source: ModelSource) -> LanguageModel:
    lm = LanguageModel.__new__(LanguageModel)
    lm._source = source
    return lm


def source_of(lm: LanguageModel) -> ModelSource:
    if not isinstance(lm, LanguageModel):
        raise TypeError(f"expected a model from ls.load or ls.LanguageModel, not {lm!r}")
    return lm._source


def neural_of(lm: LanguageModel) -> NeuralSource | None:
    source = source_of(lm)
    return source if isinstance(source, NeuralSource) else None


def store_of(lm: LanguageModel, *, numbered: bool = False, per_word: bool = False) -> Store:
    """Refuses a store with no vocabulary if `numbered`, or no scores of words if `per_word`."""
    store = source_of(lm).open()
    if numbered:
        with_words(store)
    if per_word and store.rest == "pessimistic":
        raise InputError(
            "a model with pessimistic rest costs has lost its separate probabilities: "
            "it scores only sentences that end, and fragments"
        )
    return store
