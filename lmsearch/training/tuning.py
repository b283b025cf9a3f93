"""`tune`: it decodes the dev set, adds the lists to a pool, and fits the weights to the pool."""

import math
import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, get_args

import numpy as np

from lmsearch._fast.training import Mira, Pool, References, pool_quality
from lmsearch._util.checks import at_least, listed, one_of, stacklevel_of_caller
from lmsearch._util.digests import digest_of
from lmsearch._util.files import StrPath
from lmsearch._util.progress import progress_bar
from lmsearch._util.threads import map_ahead, thread_count, workers_for
from lmsearch._util.tokens import checked_references
from lmsearch.errors import DataWarning, InputError
from lmsearch.forest.derivation import Show
from lmsearch.forest.forest import Forest, contents_of
from lmsearch.forest.weights import Weights
from lmsearch.search.auto import Auto
from lmsearch.search.result import check_list_size
from lmsearch.search.scoring.models import named_models
from lmsearch.search.scoring.per_sentence import (
    GivenFeatures,
    GivenModels,
    features_for,
    models_for,
    reusable,
)
from lmsearch.search.seams.adapters import Strategy
from lmsearch.training.checkpoints import Checkpoint, Round
from lmsearch.training.lists import EDGE_SCORES, DevSentence, Lister, without_edge_scores

Metric = Literal["bleu", "wer"]

DEFAULT_ITERATIONS = 10
DEFAULT_KBEST = 50
EPOCHS = 20
LEAST_VISITS = 1000  # In an epoch. Steps are small, so a small dev set is gone through again.
MOST_STEP = 0.01  # MIRA's C.
PROBES = 16  # Sentences that a checkpoint's digest decodes, since a user's code has none.


@dataclass(frozen=True)
class Tuning:
    """The weights that did best on the dev set.

    Parameters
    ----------
    weights : Weights
        Those of the best iteration.
    bleu : float
        Their dev BLEU, from 0 to 100.
    history : tuple of float
        The metric's dev score with the first weights, and then after each iteration.
    wer : float or None
        Their dev word error rate in percent, if that was the metric.
    """

    weights: Weights
    bleu: float
    history: tuple[float, ...]
    wer: float | None = None


def tune(
    forests: Iterable[Forest],
    references: Iterable[str | Iterable[str]],
    lm: GivenModels,
    weights: Mapping[str, float] | None = None,
    *,
    search: Strategy | None = None,
    features: GivenFeatures = (),
    metric: Metric = "bleu",
    show: Show | None = None,
    iterations: int = DEFAULT_ITERATIONS,
    kbest: int = DEFAULT_KBEST,
    seed: int = 0,
    threads: int | None = None,
    checkpoint: StrPath | None = None,
    progress: bool = False,
) -> Tuning:
    """Finds the weights that do best on a dev set, by batch MIRA.

    Parameters
    ----------
    forests : iterable of Forest
        One for each dev sentence.
    references : iterable
        For each forest, a reference or a list of them.
    lm : LanguageModel, MappedModel, mapping, callable or None
        As for `decode`. A function is called once for each forest.
    weights : mapping of str to float, optional
        The first weights. By default the models share 1.
    search : search, optional
        `Auto()` by default.
    features : iterable of stateful features, or callable
        As for `decode`.
    metric : {"bleu", "wer"}
        BLEU is raised, or word error rate lowered.
    show : callable, optional
        A translator's `show`. The words and features that it gives are what is tuned.
    iterations : int
        How often the weights are fitted and tried.
    kbest : int
        The distinct strings that each iteration lists for a forest.
    seed : int
        It decides the order of the sentences.
    threads : int, optional
        By default one for each core, up to 8. It changes no result.
    checkpoint : path, optional
        A file from which the same call goes on after a kill.
    progress : bool
        Whether to report each iteration on standard error.

    Returns
    -------
    Tuning
        The best weights, and their scores.
    """
    given, texts = listed(forests, "forests"), checked_references(references)
    if not given or len(given) != len(texts):
        raise InputError(f"there are {len(given):,} forests, and references for {len(texts):,}")
    for number in (number for number, some in enumerate(texts, 1) if not some):
        raise InputError(f"dev sentence {number:,} has no reference")
    at_least(0, iterations, "iterations"), at_least(0, seed, "the seed")
    one_of(get_args(Metric), metric, "the metric")
    size, features = check_list_size(at_least(1, kbest, "kbest")), reusable(features)
    dev = [DevSentence(f, models_for(f, lm), features_for(f, features)) for f in given]
    lister = Lister(Auto() if search is None else search, size, show)
    first = _first_weights(dev[0]) if weights is None else Weights(weights)
    tuner = _Tuner(dev, texts, metric, lister, thread_count(threads), progress)
    if checkpoint is not None:
        probes = [
            [(text, without_edge_scores(values)) for text, values in lister(first, sentence)[:1]]
            for sentence in dev[:: len(dev) // PROBES + 1]
        ]
        run = digest_of(
            [texts, dict(first), probes, size, int(seed)] + [metric] * (metric != "bleu")
        )
        inputs = digest_of([lister.description, *(sentence.description for sentence in dev)])
        tuner.resume(Checkpoint(checkpoint, run, inputs, tuner.is_repeatable))
    rounds = tuner.run(first, iterations, seed)
    best = _best(rounds)
    return Tuning(best.weights, best.bleu, tuple(tried.score for tried in rounds), best.wer)


def _first_weights(sentence: DevSentence) -> Weights:
    """Only the models count, each alike."""
    names = named_models(sentence.lm, contents_of(sentence.forest).conventions)
    return Weights({name: 1 / len(names) for name in names})


def _best(rounds: Sequence[Round]) -> Round:
    return max(rounds, key=lambda tried: tried.bleu if tried.wer is None else -tried.wer)


class _Tuner:
    def __init__(
        self,
        dev: Sequence[DevSentence],
        references: list[list[str]],
        metric: Metric,
        lister: Lister,
        threads: int,
        progress: bool,
    ) -> None:
        self._dev, self._lister = dev, lister
        self._workers, self._progress = workers_for(threads), progress
        self._bleu = References(references)
        self._edits = References(references, counts_edits=True) if metric == "wer" else None
        self._pool = Pool(self._edits or self._bleu)
        self._rounds: list[Round] = []
        self._checkpoint: Checkpoint | None = None

    def resume(self, checkpoint: Checkpoint) -> None:
        self._checkpoint, self._rounds = checkpoint, checkpoint.restore(self._pool)
        if not self._rounds:  # A path that cannot be written fails now, and not after a round.
            checkpoint.save(self._rounds, self._pool)

    def is_repeatable(self, tried: Round) -> bool:
        lists = map_ahead(partial(self._lister, tried.weights), self._dev, self._workers)
        texts = [candidates[0][0] if candidates else "" for candidates in lists]
        return math.isclose(self._bleu.quality(texts), tried.bleu)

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
        lists = map_ahead(partial(self._lister, weights), self._dev, self._workers)
        with progress_bar("dev sentences", len(self._dev), enabled=self._progress) as advance:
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
        wer = None if self._edits is None else 100 - self._edits.quality(texts)
        self._rounds.append(Round(weights, self._bleu.quality(texts), wer))


def _fit(pool: Pool, weights: Weights, seed: int, iteration: int) -> Weights:
    """The weights of the epoch that does best on the pool. Unseen features keep theirs."""
    names, random = pool.feature_names(), np.random.default_rng([seed, iteration])
    first = np.array([1.0 if name == EDGE_SCORES else weights.get(name, 0.0) for name in names])
    mira = Mira(pool, first, MOST_STEP, [n for n, name in enumerate(names) if name == EDGE_SCORES])
    visits = np.tile(np.arange(pool.sentences), math.ceil(LEAST_VISITS / pool.sentences))
    means = [mira.run_epoch(random.permutation(visits).tolist()) for _ in range(EPOCHS)]
    best = max(reversed(means), key=partial(pool_quality, pool))
    fitted = without_edge_scores(dict(zip(names, best.tolist(), strict=True)))
    return Weights({**weights, **fitted})


def _show(rounds: Sequence[Round], iterations: int) -> None:
    name = "BLEU" if rounds[-1].wer is None else "WER"
    figures = f"dev {name} {rounds[-1].score:.2f}, best {_best(rounds).score:.2f}"
    print(f"iteration {len(rounds) - 1}/{iterations}: {figures}", file=sys.stderr, flush=True)
