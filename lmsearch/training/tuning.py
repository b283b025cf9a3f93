"""`tune`: it decodes the dev set, adds the lists to a pool, and fits the weights to the pool."""

import math
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from lmsearch._fast.training import Mira, Pool, References, pool_bleu
from lmsearch._util.checks import at_least, listed, stacklevel_of_caller
from lmsearch._util.digests import digest_of
from lmsearch._util.files import StrPath
from lmsearch._util.progress import progress_bar
from lmsearch._util.threads import map_ahead, thread_count, workers_for
from lmsearch.errors import DataWarning, InputError
from lmsearch.forest.forest import Forest, contents_of
from lmsearch.forest.weights import Weights
from lmsearch.search.adapters import Strategy, as_search
from lmsearch.search.auto import Auto
from lmsearch.search.coarse_to_fine import CoarseToFine
from lmsearch.search.decoding import scoring_for
from lmsearch.search.features import Feature
from lmsearch.search.protocol import run
from lmsearch.search.result import Result, check_list_size
from lmsearch.search.scoring import Models, named_models
from lmsearch.search.task import Task
from lmsearch.training.checkpoints import Checkpoint, Round

Candidate = tuple[str, Mapping[str, float]]

DEFAULT_ITERATIONS = 10
DEFAULT_KBEST = 50
# The default search keeps so many derivations of each string that it is slow to list strings.
LISTING_SEARCH = CoarseToFine(300)
EPOCHS = 20
LEAST_VISITS = 1000  # In an epoch. Steps are small, so a small dev set is gone through again.
MOST_STEP = 0.01  # MIRA's C.
PROBES = 16  # How many forests are decoded to tell a checkpoint's run from another.


@dataclass(frozen=True)
class Tuning:
    """The weights that did best on the dev set."""

    weights: Weights
    bleu: float
    history: tuple[float, ...]
    """The dev BLEU of the first weights, and then after each iteration."""


def tune(
    forests: Iterable[Forest],
    references: Iterable[str | Iterable[str]],
    lm: Models,
    weights: Mapping[str, float] | None = None,
    *,
    search: Strategy | None = None,
    features: Iterable[Feature] = (),
    iterations: int = DEFAULT_ITERATIONS,
    kbest: int = DEFAULT_KBEST,
    seed: int = 0,
    threads: int | None = None,
    checkpoint: StrPath | None = None,
    progress: bool = False,
) -> Tuning:
    """Finds the weights that give the highest BLEU, by batch MIRA, starting from `weights`.

    Each forest has a reference, or a list of them. `lm`, `search` and `features` are as in
    `decode`. With a `checkpoint` file, the same call goes on after a kill.
    """
    dev, texts = listed(forests, "forests"), _checked_references(references)
    if not dev or len(dev) != len(texts):
        raise InputError(f"there are {len(dev):,} forests, and references for {len(texts):,}")
    at_least(0, iterations, "iterations"), at_least(0, seed, "the seed")
    size = check_list_size(at_least(1, kbest, "kbest"))
    lister = _Lister(lm, search, listed(features, "features"), size)
    first = _first_weights(dev[0], lm) if weights is None else Weights(weights)
    tuner = _Tuner(dev, References(texts), lister, thread_count(threads), progress)
    if checkpoint is not None:
        probes = [lister(first, forest)[:1] for forest in dev[:: len(dev) // PROBES + 1]]
        run = digest_of([texts, dict(first), probes, size, int(seed)])
        inputs = digest_of([lister.describe(forest) for forest in dev])
        tuner.resume(Checkpoint(checkpoint, run, inputs, tuner.is_repeatable))
    rounds = tuner.run(first, iterations, seed)
    best = max(rounds, key=lambda tried: tried.bleu)
    return Tuning(best.weights, best.bleu, tuple(tried.bleu for tried in rounds))


def _first_weights(forest: Forest, lm: Models) -> Weights:
    """Only the models count, each alike."""
    names = named_models(lm, contents_of(forest).conventions)
    return Weights({name: 1 / len(names) for name in names})


@dataclass(frozen=True)
class _Lister:
    lm: Models
    search: Strategy | None
    features: Sequence[Feature]
    size: int

    def __call__(self, weights: Weights, forest: Forest) -> list[Candidate]:
        """The first is what `decode` gives. That would warn of sparse weights in each forest."""
        scoring = scoring_for(forest, self.lm, weights, self.features)
        task = Task(forest, scoring, minimize=True, recombine=True)
        result = run(Auto() if self.search is None else as_search(self.search), task)
        if self.search is not None or self.features or scoring.neural or result.exact:
            return _listed(result, self.size)
        return _listed(result, 1) + _listed(run(LISTING_SEARCH, task), self.size - 1)


def _listed(result: Result, size: int) -> list[Candidate]:
    derivations = islice(result.derivations(unique=True), size)
    return [(derivation.text, derivation.features) for derivation in derivations]


class _Tuner:
    def __init__(
        self,
        forests: Sequence[Forest],
        references: References,
        lister: Callable[[Weights, Forest], list[Candidate]],
        threads: int,
        progress: bool,
    ) -> None:
        self._forests, self._references, self._lister = forests, references, lister
        self._workers, self._progress = workers_for(threads), progress
        self._pool = Pool(references)
        self._rounds: list[Round] = []
        self._checkpoint: Checkpoint | None = None

    def resume(self, checkpoint: Checkpoint) -> None:
        self._checkpoint, self._rounds = checkpoint, checkpoint.restore(self._pool)
        if not self._rounds:  # A path that cannot be written fails now, and not after a round.
            checkpoint.save(self._rounds, self._pool)

    def run(self, first: Weights, iterations: int, seed: int) -> list[Round]:
        rounds = self._rounds
        for number in range(iterations + 1):
            if number == len(rounds):
                self._try_out(
                    _fit(self._pool, rounds[-1].weights, seed, number) if number else first
                )
                if self._checkpoint:
                    self._checkpoint.save(rounds, self._pool)
            if self._progress:
                _show(rounds[: number + 1], iterations)
        return rounds[: iterations + 1]

    def _try_out(self, weights: Weights) -> None:
        texts, failures = [], 0
        lists = map_ahead(partial(self._lister, weights), self._forests, self._workers)
        with progress_bar("dev sentences", len(self._forests), enabled=self._progress) as advance:
            for sentence, candidates in enumerate(lists):
                failures += not candidates
                for text, features in candidates or [("", {})]:
                    self._pool.add(sentence, text, features)
                texts.append(candidates[0][0] if candidates else "")
                advance(1)
        if failures == len(texts):
            raise InputError("there is nothing to tune: no dev sentence has a derivation")
        if failures and not self._rounds:
            message = f"{failures:,} dev sentences have no derivation, and count as empty"
            warnings.warn(message, DataWarning, stacklevel=stacklevel_of_caller())
        self._rounds.append(Round(weights, self._references.bleu(texts)))


def _fit(pool: Pool, weights: Weights, seed: int, iteration: int) -> Weights:
    """The weights of the epoch that does best on the pool. Unseen features keep theirs."""
    names, random = pool.feature_names(), np.random.default_rng([seed, iteration])
    mira = Mira(pool, np.array([weights.get(name, 0.0) for name in names]), MOST_STEP)
    visits = np.tile(np.arange(pool.sentences), math.ceil(LEAST_VISITS / pool.sentences))
    means = [mira.run_epoch(random.permutation(visits).tolist()) for _ in range(EPOCHS)]
    best = max(reversed(means), key=partial(pool_bleu, pool))
    return Weights({**weights, **dict(zip(names, best.tolist(), strict=True))})


def _checked_references(references: Iterable[str | Iterable[str]]) -> list[list[str]]:
    if isinstance(references, str):
        raise TypeError("expected a reference for each forest, not one string")
    checked = []
    for number, given in enumerate(listed(references, "references"), 1):
        texts = [given] if isinstance(given, str) else listed(given, "references")
        for wrong in (text for text in texts if not isinstance(text, str)):
            raise TypeError(f"expected a reference as text, not {wrong!r}")
        checked.append([str.__str__(text) for text in texts if text.split()])
        if not checked[-1]:
            raise InputError(f"dev sentence {number:,} has no reference")
    return checked


def _show(rounds: Sequence[Round], iterations: int) -> None:
    figures = f"dev BLEU {rounds[-1].bleu:.2f}, best {max(tried.bleu for tried in rounds):.2f}"
    print(f"iteration {len(rounds) - 1}/{iterations}: {figures}", file=sys.stderr, flush=True)
