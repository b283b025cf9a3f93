"""Estimation's stages on one shard: the n-grams whose first word lies in a range of ids.

A window holds the word before it, and a context starts with its n-grams' first word, so counting
and normalising need nothing from other shards. Only suffixes' probabilities cross between them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lmsearch._fast.estimation import NgramCounter, WindowMerger
from lmsearch.lm.estimation.counting import complete_unigrams
from lmsearch.lm.estimation.probabilities import Smoother
from lmsearch.lm.estimation.spool import Array
from lmsearch.lm.estimation.suffixes import SUFFIX

ROWS_PER_SCAN = 1 << 16


class ShardCounts(NamedTuple):
    """One level of a shard."""

    ngrams: Array
    predecessors: Array


class Letters(NamedTuple):
    """Suffixes, each with the first word of the n-gram that it is for, sorted by that word."""

    words: Array
    suffixes: Array


def windows_within(windows: Array, words: range) -> Array:
    start, stop = np.searchsorted(windows[:, 0], [words.start, words.stop])
    return windows[start:stop].copy()


def count_shard(runs: Sequence[Array], order: int, words: range, size: int) -> list[ShardCounts]:
    """`size` is that of the vocabulary."""
    merger = WindowMerger([iter([run]) for run in runs if len(run)], order)
    counter, found = NgramCounter(order, size), []
    while len(chunk := merger.take(ROWS_PER_SCAN)):
        found.append(counter.scan(chunk))
    found.append(counter.scan(chunk))
    levels = [
        ShardCounts(*map(np.concatenate, zip(*pieces, strict=True)))
        for pieces in zip(*found, strict=True)
    ]
    levels[0] = levels[0]._replace(ngrams=complete_unigrams(levels[0].ngrams, words))
    return levels


def write_letters(level: ShardCounts, probs: Array, first_position: int) -> Letters:
    suffixes = np.empty(len(probs), SUFFIX)
    suffixes["prob"] = probs
    suffixes["position"] = np.arange(first_position, first_position + len(probs))
    order = np.argsort(level.predecessors, kind="stable")
    return Letters(
        level.predecessors[order], np.repeat(suffixes, level.ngrams["predecessors"])[order]
    )


def letters_for(letters: Letters, words: range) -> Letters:
    start, stop = np.searchsorted(letters.words, [words.start, words.stop])
    return Letters(letters.words[start:stop].copy(), letters.suffixes[start:stop].copy())


def read_letters(letters: Sequence[Letters]) -> Array:
    """From the shards in order, so each word's suffixes are in dictionary order."""
    words, suffixes = map(np.concatenate, zip(*letters, strict=True))
    in_order: Array = suffixes[np.argsort(words, kind="stable")]
    return in_order


def smooth_shard(
    contexts: ShardCounts, level: ShardCounts, suffixes: Array, smoother: Smoother
) -> tuple[Array, Array]:
    sizes, lower = map(np.ascontiguousarray, (contexts.ngrams["successors"], suffixes["prob"]))
    return smoother.apply(sizes, level.ngrams, lower)
