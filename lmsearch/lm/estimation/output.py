"""Turns the orders on disk into the sections of an ARPA file, or into the n-grams for a store."""

from collections.abc import Iterator
from itertools import zip_longest

import numpy as np

from lmsearch._fast.lm import FIRST_PLAIN_WORD, LOG_ZERO, Vocabulary
from lmsearch.errors import LimitError
from lmsearch.lm.estimation.probabilities import Smoothed
from lmsearch.lm.estimation.pruning import Pruning
from lmsearch.lm.estimation.spool import Array, Spool
from lmsearch.lm.estimation.word_choice import Mask
from lmsearch.lm.files.arpa_writer import Entries, Section
from lmsearch.lm.ngrams import ABSENT, Floats, Level, Ngrams
from lmsearch.lm.scratch import Scratch


def arpa_sections(model: list[Smoothed], pruning: Pruning, rows: int) -> list[Section]:
    def chunks(level: Smoothed, backoffs: Spool | None) -> Iterator[Entries]:
        for start in range(0, len(level.ngrams), rows):
            ngrams = level.ngrams.read(start, start + rows)
            kept = slice(None) if level.kept == len(level.ngrams) else pruning.keeps(ngrams)
            yield Entries(
                np.ascontiguousarray(ngrams["words"][kept]),
                _log_probs(level.probs.read(start, start + rows)[kept]),
                None if backoffs is None else _log(backoffs.read(start, start + rows)[kept]),
            )

    return [
        Section(level.kept, chunks(level, backoffs)) for level, backoffs in _with_backoffs(model)
    ]


def ngrams_of(
    vocabulary: Vocabulary,
    model: list[Smoothed],
    lower_tops: list[Smoothed] | None,
    pruning: Pruning,
    scratch: Scratch,
) -> Ngrams:
    """`lower_tops` are the top orders of the lower-order models."""
    if max(len(level.ngrams) for level in model) >= ABSENT:
        raise LimitError(f"a store holds under {ABSENT:,} n-grams of an order; write ARPA instead")
    gatherer = _Gatherer(pruning, scratch)
    tops = [top.probs for top in lower_tops or []]
    levels = [
        gatherer.level(level, backoffs, top)
        for (level, backoffs), top in zip_longest(_with_backoffs(model), tops)
    ]
    if not pruning.kept_words.all():
        words = np.flatnonzero(pruning.kept_words)[FIRST_PLAIN_WORD:].tolist()
        vocabulary = Vocabulary.of([vocabulary[word] for word in words])
    return Ngrams(vocabulary, levels, None if lower_tops is None else gatherer.rests, scratch)


class _Gatherer:
    """Asked for each level in turn, it leaves out what was pruned."""

    def __init__(self, pruning: Pruning, scratch: Scratch) -> None:
        self._pruning, self._scratch = pruning, scratch
        self.rests: list[Floats] = []
        self._numbers = _positions(pruning.kept_words)
        # For each n-gram of the last level: its place if it is kept, and where its successors end.
        self._positions = np.zeros(1, np.uint32)
        self._ends = np.array([len(pruning.kept_words)], np.uint32)

    def level(self, source: Smoothed, backoffs: Spool | None, rests: Spool | None) -> Level:
        level, count = Level.blank(source.kept, self._scratch), len(source.ngrams)
        positions, ends = (self._scratch.zeros(count, np.uint32) for _ in range(2))
        if rests is not None:
            self.rests.append(self._scratch.zeros(source.kept, np.float32))
        done = 0
        for part in self._scratch.slices(count):
            ngrams = source.ngrams.read(part.start, part.stop)
            mask = self._pruning.keeps(ngrams)
            kept = slice(None) if source.kept == count else mask
            out = slice(done, done + int(np.count_nonzero(mask)))
            positions[part], done = done + _positions(mask), out.stop
            ends[part] = np.cumsum(ngrams["successors"]) + (
                ends[part.start - 1] if part.start else 0
            )
            level.first[out] = self._numbers.take(ngrams["words"][kept, 0])
            level.prefix[out] = self._prefixes(part)[kept]
            level.prob[out] = _log_probs(_read(source.probs, part)[kept])
            if source.suffixes is not None:
                suffixes = _read(source.suffixes, part)["position"][kept]
                level.suffix[out] = self._positions.take(suffixes)
            if backoffs is not None:
                level.backoff[out] = _log(_read(backoffs, part)[kept])
            if rests is not None:
                self.rests[-1][out] = _log_probs(_read(rests, part)[kept])
        self._positions, self._ends = positions, ends
        self._scratch.rest()
        return level

    def _prefixes(self, part: slice) -> Array:
        limits = np.array([part.start, part.stop - 1], np.uint32)
        first, last = np.searchsorted(self._ends, limits, "right")
        sizes = np.diff(np.minimum(self._ends[first : last + 1], part.stop), prepend=part.start)
        return np.repeat(self._positions[first : last + 1], sizes)


def _with_backoffs(model: list[Smoothed]) -> Iterator[tuple[Smoothed, Spool | None]]:
    return zip(model, [*(level.context_backoffs for level in model[1:]), None], strict=True)


def _positions(kept: Mask) -> Array:
    return np.cumsum(kept, dtype=np.uint32) - kept


def _read(spool: Spool, part: slice) -> Array:
    return spool.read(part.start, part.stop)


def _log(values: Floats) -> Floats:
    """Rounded from float64, since the last bits of NumPy's float32 log vary by processor."""
    with np.errstate(divide="ignore"):
        logs: Floats = np.log10(values, dtype=np.float64, out=np.empty_like(values))
    return np.maximum(logs, LOG_ZERO, out=logs)


def _log_probs(probs: Floats) -> Floats:
    return _log(np.minimum(probs, 1))
