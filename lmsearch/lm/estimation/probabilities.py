"""Normalises and interpolates, an order at a time from the lowest."""

from dataclasses import dataclass

import numpy as np

from lmsearch._fast.estimation import interpolate
from lmsearch._fast.lm import SENTENCE_START
from lmsearch._util.progress import Advance
from lmsearch.lm.estimation.counting import adjusted_counts
from lmsearch.lm.estimation.discounts import Discounts
from lmsearch.lm.estimation.pruning import Pruning
from lmsearch.lm.estimation.spool import Array, Spool
from lmsearch.lm.estimation.suffixes import Family, families
from lmsearch.lm.estimation.workspace import Workspace
from lmsearch.lm.ngrams import Floats


@dataclass(frozen=True)
class Smoother:
    """How one order's counts become probabilities. No discounts means Witten-Bell."""

    discounts: Discounts | None
    adjusted: bool
    pruning: Pruning

    def apply(self, sizes: Array, ngrams: Array, lower: Floats) -> tuple[Floats, Floats]:
        counts = adjusted_counts(ngrams) if self.adjusted else np.ascontiguousarray(ngrams["count"])
        kept = self.pruning.keeps(ngrams)
        bonus = 0 if self.discounts else 1
        return interpolate(sizes, counts, kept, lower, self.discounts or (0, 0, 0), bonus)


@dataclass(frozen=True)
class Smoothed:
    """One order of a model, pruned n-grams included. Nothing here is a logarithm."""

    ngrams: Spool
    kept: int
    probs: Spool
    suffixes: Spool | None  # Unigrams have neither this nor the next.
    context_backoffs: Spool | None  # For the n-grams of the order below.


def smooth_unigrams(ngrams: Spool, kept: int, smoother: Smoother, space: Workspace) -> Smoothed:
    uniform = np.full(len(ngrams), 1 / (kept - 1), np.float32)  # Over all but <s>.
    size = np.array([len(ngrams)], np.uint32)
    values, _ = smoother.apply(size, ngrams.read(0, len(ngrams)), uniform)
    values[SENTENCE_START] = 1  # It is only ever context.
    probs = space.spool(np.float32)
    probs.append(values)
    return Smoothed(ngrams, kept, probs, None, None)


def smooth_level(
    contexts: Spool,
    ngrams: Spool,
    kept: int,
    suffixes: Spool,
    smoother: Smoother,
    space: Workspace,
    advance: Advance,
) -> Smoothed:
    def smooth_some(family: Family) -> tuple[Floats, Floats]:
        rows = family.members.start, family.members.stop
        lower = np.ascontiguousarray(suffixes.read(*rows)["prob"])
        return smoother.apply(family.sizes, ngrams.read(*rows), lower)

    probs, backoffs = space.spool(np.float32), space.spool(np.float32)
    pieces = families(contexts, "successors", space.chunk_rows)
    for some_probs, some_backoffs in space.map(smooth_some, pieces):
        probs.append(some_probs)
        backoffs.append(some_backoffs)
        advance(len(some_probs))
    return Smoothed(ngrams, kept, probs, suffixes, backoffs)
