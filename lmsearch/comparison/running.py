"""`ls.compare`."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from statistics import fmean
from typing import Any

from lmsearch._fast.training import References
from lmsearch._util.checks import finite
from lmsearch._util.tokens import checked_references, words_of
from lmsearch.automata.conditions import Words
from lmsearch.automata.target import Unsatisfiable
from lmsearch.comparison.table import Comparison, Misses, Row
from lmsearch.errors import InputError
from lmsearch.forest.derivation import Show
from lmsearch.forest.forest import Forest
from lmsearch.lm.model import LanguageModel, neural_of
from lmsearch.scfg.markup import escaped
from lmsearch.search.decoding import decode, task_for
from lmsearch.search.forcing import SEARCH_ERROR, forced, verdict
from lmsearch.search.result import Result
from lmsearch.search.scoring.per_sentence import (
    GivenFeatures,
    GivenModels,
    features_for,
    models_for,
    reusable,
)
from lmsearch.search.seams.adapters import Strategy
from lmsearch.search.strategies import CubePruning, Incremental
from lmsearch.search.task import Task

MakeSearch = Callable[[int | None], Strategy]

DEFAULT_BEAMS = (10, 100, 1000)


@dataclass
class _Run:
    search: str
    strategy: Strategy
    beam: int | None
    model: str
    minimize: bool
    recombine: bool
    seconds: float = 0.0
    pops: int = 0
    scores: list[float | None] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    misses: Counter[str] = field(default_factory=Counter)

    def add(self, result: Result, show: Show | None, wanted: Mapping[Words, float | None]) -> None:
        """`wanted` has the best score of each reference."""
        if wanted and not (result.best and result.best.words in wanted):
            reached = max((score for score in wanted.values() if score is not None), default=None)
            self.misses[verdict(reached, result.best.score if result.best else None)] += 1
        best = result.best and (show(result.best) if show else result.best)
        self.seconds += result.stats.seconds
        self.pops += result.stats.pops
        self.scores.append(best.score if best else None)
        self.texts.append(best.text if best else "")


def compare(
    forests: Iterable[Forest],
    lm: GivenModels,
    weights: Mapping[str, float],
    searches: Mapping[str, MakeSearch] | Iterable[MakeSearch] = (Incremental, CubePruning),
    beams: Iterable[int | None] = DEFAULT_BEAMS,
    *,
    alternatives: Mapping[str, GivenModels] | None = None,
    minimize: Iterable[bool] = (True,),
    recombine: Iterable[bool] = (True,),
    references: Sequence[str | Iterable[str]] | None = None,
    best_scores: Sequence[float] | None = None,
    features: GivenFeatures = (),
    show: Show | None = None,
) -> Comparison:
    """Decodes forests with every combination of a search, a model, the switches and a beam.

    Parameters
    ----------
    forests : iterable of Forest
        Only one is held at a time.
    lm : LanguageModel, MappedModel, mapping, callable or None
        As for `decode`. A function is called once for each forest.
    weights : mapping of str to float
        The same for every row.
    searches : iterable or mapping
        Classes or functions that make a search from a beam, or those by name.
    beams : iterable of int or None
        None is exact.
    alternatives : mapping, optional
        More values of `lm`, by the names of their rows. An `lm` of None then gets no row.
    minimize, recombine : iterable of bool
        The values to try of `decode`'s switches.
    references : sequence, optional
        A reference for each forest, or a list of them. They give BLEU, and the counts of why no
        reference was chosen, as `Translation.why_not` would say.
    best_scores : sequence of float, optional
        The best known for each forest. A search error is a score more than 0.002 below the best of
        these and of every row.
    features : iterable of stateful features, or callable
        As for `decode`.
    show : callable, optional
        A translator's `show`, which spells each output before BLEU sees it.

    Returns
    -------
    Comparison
        A row for each combination.
    """
    texts = None if references is None else checked_references(references)
    models = {} if lm is None and alternatives else {_row_name(lm): lm}
    if not models.keys().isdisjoint(alternatives or {}):
        raise InputError(f"the rows of `lm` are named {_row_name(lm)}, so no alternative can be")
    models, features = {**models, **(alternatives or {})}, reusable(features)
    settings = product(_named(searches).items(), models, minimize, recombine, beams)
    runs = [
        _Run(name, make(beam), beam, model, minimized, recombined)
        for (name, make), model, minimized, recombined, beam in settings
    ]
    if not runs:
        raise InputError("there is nothing to compare: name a search, a model and a beam")
    for number, forest in enumerate(forests):
        own = {name: models_for(forest, given) for name, given in models.items()}
        stateful = features_for(forest, features)
        search = partial(decode, forest, weights=weights, features=stateful)
        some = texts[number] if texts and number < len(texts) else []
        wanted = {n: _forced_scores(task_for(forest, own[n], weights, stateful), some) for n in own}
        first = number % len(runs)  # The first run warms the caches, so each takes that turn.
        for run in runs[first:] + runs[:first]:
            switches: dict[str, Any] = {"minimize": run.minimize, "recombine": run.recombine}
            run.add(
                search(own[run.model], search=run.strategy, **switches), show, wanted[run.model]
            )
    for what, given in {"references": texts, "best scores": best_scores}.items():
        if given is not None and len(given) != len(runs[0].scores):
            raise InputError(f"there are {len(given)} {what} for {len(runs[0].scores)} sentences")
    columns = [run.scores for run in runs]
    if best_scores is not None:
        columns.append([finite(score, "a best score") for score in best_scores])
    best = [
        max((s for s in scores if s is not None), default=None)
        for scores in zip(*columns, strict=True)
    ]
    if all(score is None for score in best):
        raise InputError("there is nothing to compare: no sentence has a derivation")
    bleu = None if texts is None else References([some or [""] for some in texts]).quality
    return Comparison(tuple(_row(run, best, bleu(run.texts) if bleu else None) for run in runs))


def _forced_scores(task: Task, references: list[str]) -> dict[Words, float | None]:
    scores: dict[Words, float | None] = {}
    for words in map(words_of, references):
        spelt = tuple(map(escaped, words)) if task.forest.conventions == "joshua" else words
        scores[spelt] = None
        with suppress(Unsatisfiable):
            best = forced(task, spelt)
            scores[spelt] = best.score if best else None
    return scores


def _row_name(lm: object) -> str:
    if isinstance(lm, Mapping):
        return " + ".join(map(str, lm))
    return lm.rest if isinstance(lm, LanguageModel) and not neural_of(lm) else "-"


def _named(searches: Mapping[str, MakeSearch] | Iterable[MakeSearch]) -> Mapping[str, MakeSearch]:
    if isinstance(searches, Mapping):
        return searches
    makers = list(searches)
    if not all(map(callable, makers)):
        raise TypeError("a search to compare takes a beam, like ls.Incremental; do not call it")
    named = {getattr(make, "__name__", repr(make)): make for make in makers}
    if len(named) < len(makers):
        raise InputError("two searches have the same name; pass a mapping from names to searches")
    return named


def _row(run: _Run, best: list[float | None], bleu: float | None) -> Row:
    pairs = [
        (-float("inf") if score is None else score, top)
        for score, top in zip(run.scores, best, strict=True)
        if top is not None
    ]
    return Row(
        *(run.search, run.model, run.minimize, run.recombine, run.beam, run.seconds, run.pops),
        mean_score=fmean(score for score, _ in pairs),
        errors=sum(score < top - SEARCH_ERROR for score, top in pairs),
        bleu=bleu,
        misses=None if bleu is None else Misses(**run.misses),
    )
