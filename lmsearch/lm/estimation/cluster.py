"""Runs the stages of estimation on a Dask cluster, and gathers the model on the local disk."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, pairwise
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np

from lmsearch._fast.estimation import counted_dtype, sort_windows
from lmsearch._util.cluster import thread_total
from lmsearch._util.progress import Advance
from lmsearch.lm.estimation import shards
from lmsearch.lm.estimation.corpus import Tokens
from lmsearch.lm.estimation.counting import Counted, token_blocks
from lmsearch.lm.estimation.discounts import SmoothingKind
from lmsearch.lm.estimation.estimator import Estimator
from lmsearch.lm.estimation.probabilities import Smoothed, Smoother
from lmsearch.lm.estimation.pruning import Pruning
from lmsearch.lm.estimation.spool import Array, Spool
from lmsearch.lm.estimation.suffixes import SUFFIX
from lmsearch.lm.estimation.workspace import Workspace

Future = Any

SHARDS_PER_THREAD = 2
SHARD_BYTES_PER_TOKEN_AND_ORDER = 60


class ClusterEstimator(Estimator):
    """The same stages, with a future for each shard in place of each of the local files."""

    def __init__(
        self,
        client: Any,
        corpus: Tokens,
        order: int,
        smoothing: SmoothingKind,
        pruning: Pruning,
        space: Workspace,
    ) -> None:
        self._client = client
        self._counts: list[list[Future]] = []  # By level and shard.
        self._starts: list[list[int]] = []  # Where each shard's n-grams start in their level.
        self._probs: dict[Spool, list[Future]] = {}
        self._linked: dict[Spool, list[Future]] = {}
        super().__init__(corpus, order, smoothing, pruning, space)

    def _count(self, corpus: Tokens, order: int) -> list[Counted]:
        space, runs, frequencies = self._space, [], np.zeros(0, np.int64)
        with space.stage("sentences counted", None) as advance:
            for block in token_blocks(corpus.tokens(advance), order, space.block_tokens):
                runs.append(self._submit(partial(sort_windows, block, order)))
                seen = np.bincount(block, minlength=len(frequencies))
                frequencies = seen + np.pad(frequencies, (0, len(seen) - len(frequencies)))
        self.vocabulary = corpus.vocabulary()
        frequencies = np.pad(frequencies, (0, len(self.vocabulary) - len(frequencies)))
        self._ranges = self._choose_ranges(frequencies, order)
        counted = [
            self._submit(
                partial(shards.count_shard, order=order, words=words, size=len(frequencies)),
                [self._submit(partial(shards.windows_within, words=words), run) for run in runs],
            )
            for words in self._ranges
        ]
        self._counts = [
            [self._submit(itemgetter(n), part) for part in counted] for n in range(order)
        ]
        return [self._gather_level(length) for length in range(1, order + 1)]

    def _choose_ranges(self, frequencies: Array, order: int) -> list[range]:
        """Ranges of words with about equally many tokens. One word is never split."""
        totals = np.cumsum(frequencies)
        count = max(
            SHARDS_PER_THREAD * thread_total(self._client),
            int(totals[-1]) * order * SHARD_BYTES_PER_TOKEN_AND_ORDER // self._space.memory + 1,
        )
        cuts = np.searchsorted(totals, np.linspace(0, totals[-1], count + 1)[1:-1])
        return [range(*pair) for pair in pairwise(sorted({0, *cuts.tolist(), len(totals)}))]

    def _gather_level(self, length: int) -> Counted:
        ngrams = self._space.spool(counted_dtype(length))
        sizes = self._gather(ngrams, attrgetter("ngrams"), self._counts[length - 1])
        self._starts.append([0, *accumulate(sizes)])
        return Counted(ngrams, self._space.spool(np.uint32))

    def _suffixes(self, model: list[Smoothed]) -> Spool:
        index, below = len(model) - 1, model[-1].probs
        if not index:  # The unigrams were smoothed here.
            parts = (below.read(words.start, words.stop) for words in self._ranges)
            self._probs[below] = [self._submit(partial(np.copy, part)) for part in parts]
        letters = [
            self._submit(shards.write_letters, *arguments)
            for arguments in zip(
                self._counts[index], self._probs[below], self._starts[index], strict=False
            )
        ]
        linked = [
            self._submit(
                shards.read_letters,
                [self._submit(partial(shards.letters_for, words=words), sent) for sent in letters],
            )
            for words in self._ranges
        ]
        suffixes = self._space.spool(SUFFIX)
        self._linked[suffixes] = linked
        self._gather(suffixes, np.asarray, linked)
        return suffixes

    def _smooth(
        self, index: int, suffixes: Spool | None, smoother: Smoother, advance: Advance
    ) -> Smoothed:
        if suffixes is None:
            return super()._smooth(index, suffixes, smoother, advance)
        inputs = zip(*self._counts[index - 1 : index + 1], self._linked[suffixes], strict=True)
        smoothed = [
            self._submit(partial(shards.smooth_shard, smoother=smoother), *i) for i in inputs
        ]
        probs, backoffs = self._space.spool(np.float32), self._space.spool(np.float32)
        self._probs[probs] = [self._submit(itemgetter(0), part) for part in smoothed]
        advance(sum(self._gather(probs, itemgetter(0), smoothed)))
        self._gather(backoffs, itemgetter(1), smoothed)
        ngrams, kept = self._levels[index].ngrams, self._tallies[index].kept
        return Smoothed(ngrams, kept, probs, suffixes, backoffs)

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        return self._client.submit(function, *arguments, pure=False)

    def _gather(
        self, spool: Spool, pick: Callable[[Any], Array], parts: Sequence[Future]
    ) -> list[int]:
        """Appends something of each shard, one at a time, and returns their sizes."""
        sizes = []
        for part in parts:
            records = self._submit(pick, part).result()
            spool.append(records)
            sizes.append(len(records))
        return sizes
