"""`ls.prune`: drops the n-grams whose loss changes a model least (Stolcke, 1998)."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmsearch._util.checks import at_least, finite
from lmsearch.errors import InputError
from lmsearch.lm.editing.marginals import Marginals, marginals_of, totals
from lmsearch.lm.editing.refitting import refit
from lmsearch.lm.model import LanguageModel, model_of, store_of
from lmsearch.lm.ngrams import Level, Ngrams
from lmsearch.lm.predictions import Scores
from lmsearch.lm.rest import RestKind
from lmsearch.lm.stores.building import StoreKind, StoreOptions, build_store
from lmsearch.lm.stores.listing import list_ngrams
from lmsearch.lm.stores.table_store import file_store

Mask = NDArray[np.bool_]

TINY = 1e-100


def prune(
    lm: LanguageModel,
    *,
    threshold: float | None = None,
    size: int | str | None = None,
    rest: RestKind | None = None,
    store: StoreKind | None = None,
    quantize: int | None = None,
) -> LanguageModel:
    """Shrinks a model. Give either `threshold` or `size`.

    Parameters
    ----------
    lm : LanguageModel
        One that can list its n-grams.
    threshold : float, optional
        Drop each n-gram whose loss alone would raise perplexity by less than this fraction.
    size : int or str, optional
        How many n-grams to keep, or a share such as "10%".
    rest : {"plain", "lower", "pessimistic", "upper"}, optional
        The kind of rest costs.
    store : {"probing", "trie"}, optional
        Probing is faster, and the trie smaller.
    quantize : int, optional
        Round each value to 2 to 16 bits. It implies the trie.

    Returns
    -------
    LanguageModel
        It has the same words, and its probabilities sum to 1.
    """
    goal, source = Goal(threshold, size), file_store(store_of(lm))
    options = StoreOptions(store, quantize, rest).completed_by(source)
    return model_of(build_store(pruned(list_ngrams(source), goal), options))


class Goal:
    """Which n-grams to keep. It checks its arguments at once."""

    def __init__(self, threshold: float | None, size: int | str | None) -> None:
        if (threshold is None) == (size is None):
            raise InputError("pruning takes either a threshold or a size")
        self._threshold = None if threshold is None else finite(threshold, "the threshold")
        if self._threshold is not None and self._threshold < 0:
            raise InputError(f"the threshold cannot be negative, unlike {threshold}")
        self._count, self._share = 0, 0.0
        if not isinstance(size, str):
            self._count = 0 if size is None else at_least(1, size, "the size")
        elif re.fullmatch(r"\d{1,18}", size, re.ASCII):
            self._count = int(size)
        elif re.fullmatch(r"\d{1,3}(\.\d+)?%", size, re.ASCII):
            self._share = float(size[:-1]) / 100
        else:
            raise InputError(f"the size must be a count of n-grams or a percentage, not {size!r}")

    def size_for(self, ngrams: Ngrams) -> int | None:
        if self._threshold is not None:
            return None
        size = self._count or round(self._share * sum(map(len, ngrams.levels)))
        if size < (words := len(ngrams.vocabulary)):
            raise InputError(f"pruning keeps all {words:,} unigrams, so it cannot reach {size:,}")
        return size

    def choose(self, worths: list[Scores], size: int | None) -> list[Mask]:
        """Ties go to the shorter n-gram, so what is kept has its prefix and suffix."""
        if size is None:
            return [worth >= np.log1p(self._threshold or 0) for worth in worths]
        kept = np.zeros(sum(map(len, worths)), bool)
        kept[np.argsort(-np.concatenate(worths), kind="stable")[:size]] = True
        return np.split(kept, np.cumsum([len(worth) for worth in worths[:-1]], dtype=int))


def pruned(ngrams: Ngrams, goal: Goal) -> Ngrams:
    size = goal.size_for(ngrams)
    marginals = marginals_of(ngrams)
    kept = goal.choose(_worths(ngrams, marginals), size)
    smaller = _subset(ngrams, kept)
    contexts = [marginals.contexts[0], *_masked(marginals.contexts[1:], kept[:-1])]
    refit(smaller, Marginals(_masked(marginals.ngrams, kept), contexts))
    return smaller


def losses_of(ngrams: Ngrams, marginals: Marginals) -> list[Scores]:
    """The relative entropy, in nats, that dropping each n-gram alone would add.

    It is taken on the marginals, since they are what a lower order becomes once it stands alone.
    """
    losses, probs = [np.full(len(ngrams.vocabulary), np.inf)], marginals.ngrams[0]
    for index, level in enumerate(ngrams.levels[1:], 1):
        count, seen = len(marginals.contexts[index]), marginals.contexts[index][level.prefix]
        lower = np.maximum(probs[level.suffix], TINY)
        probs = np.maximum(marginals.ngrams[index] / np.maximum(seen, TINY), TINY)
        left, left_below = (
            np.maximum(1 - totals(level.prefix, listed, count), TINY)[level.prefix]
            for listed in (probs, lower)
        )
        new_backoff = (left + probs) / (left_below + lower)
        own = probs * np.log(probs / lower / new_backoff)
        others = left * np.log(left / left_below / new_backoff)
        losses.append(np.maximum(seen * (own + others), 0))
    return losses


def _worths(ngrams: Ngrams, marginals: Marginals) -> list[Scores]:
    """An n-gram is worth as much as any that needs it as a prefix or a suffix."""
    worths = losses_of(ngrams, marginals)
    for index in reversed(range(1, ngrams.order)):
        for parts in (ngrams.levels[index].prefix, ngrams.levels[index].suffix):
            np.maximum.at(worths[index - 1], parts, worths[index])
    return worths


def _masked(columns: list[NDArray[Any]], kept: list[Mask]) -> list[NDArray[Any]]:
    return [column[mask] for column, mask in zip(columns, kept, strict=True)]


def _subset(ngrams: Ngrams, kept: list[Mask]) -> Ngrams:
    levels, positions = [], np.zeros(1, np.uint32)
    for level, mask in zip(ngrams.levels, kept, strict=True):
        links = positions[level.suffix[mask]], positions[level.prefix[mask]]
        levels.append(Level(level.first[mask], *links, level.prob[mask], level.backoff[mask]))
        positions = np.cumsum(mask, dtype=np.uint32) - mask
    rests = None if ngrams.lower_rests is None else _masked(ngrams.lower_rests, kept[:-1])
    return Ngrams(ngrams.vocabulary, levels, rests)
