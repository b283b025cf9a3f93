"""ShardCounts the n-grams of every order, with one external sort.

Each position of the text gives a window: the words that start there, and the word before them.
Blocks of windows are sorted and spilled, and then merged and scanned.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from lmsearch._fast.estimation import (
    EXTRA_COLUMNS,
    NgramCounter,
    WindowMerger,
    counted_dtype,
    sort_windows,
)
from lmsearch._fast.lm import SENTENCE_END, SENTENCE_START, Vocabulary
from lmsearch.lm.estimation.corpus import Tokens
from lmsearch.lm.estimation.spool import Array, Spool
from lmsearch.lm.estimation.workspace import Workspace
from lmsearch.lm.ngrams import Indices


@dataclass(frozen=True)
class Counted:
    """The n-grams of one length in dictionary order, so those of a context lie together."""

    ngrams: Spool  # Of `counted_dtype`.
    predecessors: Spool  # The distinct words before each n-gram, end to end.


def count(corpus: Tokens, order: int, space: Workspace) -> tuple[Vocabulary, list[Counted]]:
    windows = space.spool((np.uint32, order + EXTRA_COLUMNS))
    run_starts = [0]
    with space.stage("sentences counted", None) as advance:
        blocks = token_blocks(corpus.tokens(advance), order, space.block_tokens)
        for run in space.map(partial(sort_windows, order=order), blocks):
            windows.append(run)
            run_starts.append(len(windows))
    vocabulary = corpus.vocabulary()
    levels = [
        Counted(space.spool(counted_dtype(length)), space.spool(np.uint32))
        for length in range(1, order + 1)
    ]
    counter = NgramCounter(order, len(vocabulary))
    for found in space.pipe(counter.scan, _merged(windows, run_starts, order, space)):
        for level, (ngrams, predecessors) in zip(levels, found, strict=True):
            level.ngrams.append(ngrams)
            level.predecessors.append(predecessors)
    windows.close()
    unigrams = levels[0].ngrams
    unigrams.write(0, complete_unigrams(unigrams.read(0, len(unigrams)), range(len(vocabulary))))
    return vocabulary, levels


def adjusted_counts(ngrams: Array) -> Array:
    """Kneser-Ney's counts. Only the top order and n-grams that start with `<s>` keep their own."""
    return np.where(ngrams["predecessors"] != 0, ngrams["predecessors"], ngrams["count"])


def token_blocks(batches: Iterable[Indices], order: int, size: int) -> Iterator[Indices]:
    """Blocks overlap, so that each window lies wholly in exactly one."""
    pending = [np.full(1, SENTENCE_END, np.uint32)]
    waiting = 1
    for batch in batches:
        pending.append(batch)
        waiting += len(batch)
        while waiting >= size + order:
            tokens = np.concatenate(pending) if len(pending) > 1 else pending[0]
            yield tokens[: size + order]
            pending, waiting = [tokens[size:]], waiting - size
    yield np.concatenate([*pending, np.full(order - 1, SENTENCE_END, np.uint32)])


def _merged(windows: Spool, run_starts: list[int], order: int, space: Workspace) -> Iterator[Array]:
    """All the windows in order, some at a time, and then none."""
    rows = space.rows(2 * len(run_starts) * windows.dtype.itemsize, space.chunk_rows)
    merger = WindowMerger((windows.chunks(rows, *run) for run in pairwise(run_starts)), order)
    with space.stage("windows merged", len(windows)) as advance:
        while len(chunk := merger.take(space.chunk_rows)):
            yield chunk
            advance(len(chunk))
    yield chunk


def complete_unigrams(seen: Array, words: range) -> Array:
    """Adds the words that the text lacks. `<s>` is never predicted, so it has no count."""
    unigrams = np.zeros(len(words), seen.dtype)
    unigrams["words"][:, 0] = np.arange(words.start, words.stop)
    unigrams[seen["words"][:, 0] - words.start] = seen
    unigrams["count"][unigrams["words"][:, 0] == SENTENCE_START] = 0
    return unigrams
