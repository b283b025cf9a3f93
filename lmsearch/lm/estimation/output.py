"""Turns the orders on disk into the sections of an ARPA file, or into n-grams in memory."""

from collections.abc import Iterator

import numpy as np

from lmsearch._fast.lm import FIRST_PLAIN_WORD, LOG_ZERO, Vocabulary
from lmsearch.errors import LimitError
from lmsearch.lm.arpa_writer import Entries, Section
from lmsearch.lm.estimation.probabilities import Smoothed
from lmsearch.lm.estimation.pruning import Mask, Pruning
from lmsearch.lm.estimation.spool import Array, Spool
from lmsearch.lm.ngrams import ABSENT, Floats, Level, Ngrams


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


def in_memory(
    vocabulary: Vocabulary,
    model: list[Smoothed],
    lower_tops: list[Smoothed] | None,
    pruning: Pruning,
    rows: int,
) -> Ngrams:
    """`lower_tops` are the top orders of the lower-order models."""
    if max(len(level.ngrams) for level in model) >= ABSENT:
        raise LimitError(f"a store holds under {ABSENT:,} n-grams of an order; write ARPA instead")
    levels: list[Level] = []
    rests = []
    numbers = _positions(pruning.kept_words)
    positions, successors = (
        np.zeros(1, np.uint32),
        np.array([len(vocabulary)]),
    )  # Of the level below.
    for index, (level, backoffs) in enumerate(_with_backoffs(model)):
        mask, first, own_successors = _columns(level.ngrams, pruning, rows)
        kept = slice(None) if level.kept == len(mask) else mask
        prefix = np.repeat(positions, successors)[kept]
        suffix = prefix
        if level.suffixes is not None:
            suffix = positions[_whole(level.suffixes)["position"][kept]]
        prob = _log_probs(_whole(level.probs)[kept])
        backoff = np.zeros_like(prob) if backoffs is None else _log(_whole(backoffs)[kept])
        levels.append(Level(numbers[first[kept]], suffix, prefix, prob, backoff))
        if lower_tops is not None and index < len(lower_tops):
            rests.append(_log_probs(_whole(lower_tops[index].probs)[kept]))
        positions, successors = _positions(mask), own_successors
    if not pruning.kept_words.all():
        words = np.flatnonzero(pruning.kept_words)[FIRST_PLAIN_WORD:].tolist()
        vocabulary = Vocabulary.of([vocabulary[word] for word in words])
    return Ngrams(vocabulary, levels, None if lower_tops is None else rests)


def _with_backoffs(model: list[Smoothed]) -> Iterator[tuple[Smoothed, Spool | None]]:
    return zip(model, [*(level.context_backoffs for level in model[1:]), None], strict=True)


def _columns(ngrams: Spool, pruning: Pruning, rows: int) -> tuple[Mask, Array, Array]:
    """Whether each n-gram is kept, its first word, and how many successors it has."""
    kept = np.empty(len(ngrams), bool)
    first, successors = np.empty(len(ngrams), np.uint32), np.empty(len(ngrams), np.uint32)
    for start in range(0, len(ngrams), rows):
        chunk, part = ngrams.read(start, start + rows), slice(start, start + rows)
        kept[part], first[part] = pruning.keeps(chunk), chunk["words"][:, 0]
        successors[part] = chunk["successors"]
    return kept, first, successors


def _positions(kept: Mask) -> Array:
    return np.cumsum(kept, dtype=np.uint32) - kept


def _whole(spool: Spool) -> Array:
    return spool.read(0, len(spool))


def _log(values: Floats) -> Floats:
    """Rounded from float64, since the last bits of NumPy's float32 log vary by processor."""
    with np.errstate(divide="ignore"):
        logs: Floats = np.log10(values, dtype=np.float64, out=np.empty_like(values))
    return np.maximum(logs, LOG_ZERO, out=logs)


def _log_probs(probs: Floats) -> Floats:
    return _log(np.minimum(probs, 1))
