"""Linear interpolation of separately trained models."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.lm import FIRST_PLAIN_WORD, SENTENCE_END, UNKNOWN, Vocabulary
from lmsearch._util.caching import cached_property
from lmsearch._util.checks import at_least, finite
from lmsearch._util.threads import map_ahead, workers_for
from lmsearch._util.tokens import Sentence, text_batches, words_of
from lmsearch.errors import InputError
from lmsearch.lm.editing.merging import merge
from lmsearch.lm.model import LanguageModel, model_of, store_of
from lmsearch.lm.predictions import Scores, best_words
from lmsearch.lm.rest import RestKind
from lmsearch.lm.stores.building import StoreKind, StoreOptions, build_store

MOST_ROUNDS = 10_000
SETTLED = 1e-7  # Tuning stops when no weight moves more than this.


class Mixture:
    """The weighted mean of some models' probabilities, exact for every query.

    A model gives no probability to a word that only other models know, so the mixture still sums to
    1 over the joint vocabulary.

    Parameters
    ----------
    models : sequence of LanguageModel
        N-gram models that can list their words.
    weights : iterable of float, optional
        They must be positive, and are scaled to sum to 1. By default they are equal.
    """

    def __init__(
        self, models: Sequence[LanguageModel], weights: Iterable[float] | None = None
    ) -> None:
        self.models = tuple(models)
        if not self.models or not all(isinstance(lm, LanguageModel) for lm in self.models):
            raise TypeError("a mixture takes one or more models from ls.load")
        self._stores = [store_of(lm, numbered=True, per_word=True) for lm in self.models]
        given = [1.0] * len(self.models) if weights is None else weights
        checked = [finite(weight, "a mixture's weight") for weight in given]
        if len(checked) != len(self.models) or min(checked) <= 0:
            raise InputError(f"expected a positive weight for each of {len(self.models)} models")
        self.weights = tuple(weight / sum(checked) for weight in checked)

    def __repr__(self) -> str:
        return f"<Mixture with weights {', '.join(f'{w:.4f}' for w in self.weights)}>"

    def __reduce__(self) -> tuple[object, ...]:
        return Mixture, (self.models, self.weights)

    @classmethod
    def tune(cls, models: Sequence[LanguageModel], sentences: Iterable[Sentence]) -> "Mixture":
        """Chooses the weights by expectation maximisation.

        Parameters
        ----------
        models : sequence of LanguageModel
            As for the constructor.
        sentences : iterable of sentences
            Held-out text.

        Returns
        -------
        Mixture
            The one under which they are likeliest.
        """
        even = cls(models)
        batches = [even._word_probs(texts)[0] for texts in text_batches(sentences)]
        if not batches:
            raise InputError("the held-out text is empty, so there is nothing to tune on")
        probs, weights = np.concatenate(batches, axis=1), np.array(even.weights)
        for _ in range(MOST_ROUNDS):
            previous, weights = (
                weights,
                weights * (probs @ (1 / (weights @ probs))) / probs.shape[1],
            )
            if np.abs(weights - previous).max() < SETTLED:
                break
        return cls(models, np.maximum(weights, SETTLED))

    @cached_property
    def vocabulary(self) -> tuple[str, ...]:
        """The words that any model knows, after `<unk>`, `<s>` and `</s>`."""
        return tuple(dict.fromkeys(word for lm in self.models for word in lm.vocabulary))

    def __contains__(self, word: str) -> bool:
        return any(word in lm for lm in self.models)

    def score(self, sentence: Sentence) -> float:
        """Scores a sentence, after `<s>` and with `</s>`.

        Parameters
        ----------
        sentence : str or iterable of str
            Words between spaces, or the words themselves.

        Returns
        -------
        float
            Its log10 probability.
        """
        return float(self.score_batch([sentence])[0])

    def score_batch(self, sentences: Iterable[Sentence], *, threads: int = 1) -> Scores:
        """Scores many sentences.

        Parameters
        ----------
        sentences : iterable of sentences
            Each is a string, or its words.
        threads : int
            How many share the work.

        Returns
        -------
        ndarray
            Each sentence's `score`.
        """

        def score_some(texts: tuple[str, ...]) -> Scores:
            probs, ends = self._word_probs(texts)
            return np.add.reduceat(np.log10(self.weights @ probs), np.r_[0, ends[:-1] + 1])

        workers = workers_for(at_least(1, threads, "threads"))
        return np.concatenate(
            [np.zeros(0), *map_ahead(score_some, text_batches(sentences), workers)]
        )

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
        words = words_of(context)
        probs = np.zeros(len(self.vocabulary))
        for lm, weight, numbers in zip(self.models, self.weights, self._numbers, strict=True):
            probs[numbers] += weight * 10 ** lm.distribution(words, bos=bos)
        with np.errstate(divide="ignore"):
            return np.log10(probs)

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

    def merge(
        self,
        *,
        rest: RestKind | None = None,
        store: StoreKind | None = None,
        quantize: int | None = None,
    ) -> LanguageModel:
        """Makes one backoff model, for search.

        Parameters
        ----------
        rest : {"plain", "lower", "pessimistic", "upper"}, optional
            The kind of rest costs.
        store : {"probing", "trie"}, optional
            Probing is faster, and the trie smaller.
        quantize : int, optional
            Round each value to 2 to 16 bits. It implies the trie.

        Returns
        -------
        LanguageModel
            It is exact on the n-grams that any model lists, and an approximation wherever it backs
            off.
        """
        options = StoreOptions(store, quantize, rest)
        return model_of(build_store(merge(self._stores, self.weights, self._joint), options))

    @cached_property
    def _joint(self) -> Vocabulary:
        return Vocabulary.of(self.vocabulary[FIRST_PLAIN_WORD:])

    @cached_property
    def _numbers(self) -> list[NDArray[np.uint32]]:
        return [store.vocabulary.numbers_in(self._joint) for store in self._stores]

    def _word_probs(self, texts: tuple[str, ...]) -> tuple[Scores, NDArray[np.intp]]:
        """Each model's probability for each word, and where the sentences end."""
        ids = np.stack([lm.encode(texts) for lm in self.models])
        scores = np.stack([lm.score_ids(own) for lm, own in zip(self.models, ids, strict=True)])
        unknown = ids == UNKNOWN
        probs = np.where(unknown & ~unknown.all(axis=0), 0, 10 ** scores.astype(np.float64))
        return probs, np.flatnonzero(ids[0] == SENTENCE_END)
