"""`ls.compare`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from statistics import fmean
from typing import Any

from lmsearch._util.checks import finite, listed
from lmsearch._util.extras import import_extra
from lmsearch.comparison.table import Comparison, Row
from lmsearch.errors import InputError
from lmsearch.forest.forest import Forest
from lmsearch.lm.model import LanguageModel, neural_of
from lmsearch.search.adapters import Strategy
from lmsearch.search.decoding import decode
from lmsearch.search.features import Feature
from lmsearch.search.scoring import Models
from lmsearch.search.strategies import CubePruning, Incremental

MakeSearch = Callable[[int | None], Strategy]

SEARCH_ERROR = 0.002
DEFAULT_BEAMS = (10, 100, 1000)


@dataclass
class _Run:
    search: str
    strategy: Strategy
    beam: int | None
    model: str
    lm: Models
    features: Sequence[Feature]
    minimize: bool
    recombine: bool
    seconds: float = 0.0
    pops: int = 0
    scores: list[float | None] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)

    def add(self, forest: Forest, weights: Mapping[str, float]) -> None:
        switches = {"minimize": self.minimize, "recombine": self.recombine}
        result = decode(forest, self.lm, weights, self.strategy, features=self.features, **switches)
        self.seconds += result.stats.seconds
        self.pops += result.stats.pops
        self.scores.append(result.best.score if result.best else None)
        self.texts.append(result.best.text if result.best else "")


def compare(
    forests: Iterable[Forest],
    lm: Models | Mapping[str, Models],
    weights: Mapping[str, float],
    searches: Mapping[str, MakeSearch] | Iterable[MakeSearch] = (Incremental, CubePruning),
    beams: Iterable[int | None] = DEFAULT_BEAMS,
    *,
    minimize: Iterable[bool] = (True,),
    recombine: Iterable[bool] = (True,),
    references: Sequence[str] | None = None,
    best_scores: Sequence[float] | None = None,
    features: Iterable[Feature] = (),
) -> Comparison:
    """Decodes the forests with every combination of a search, a model, the switches and a beam.

    A search is a class or function that takes a beam. `lm` is what `decode` takes, or a mapping of
    those to compare. A mapping is one set of models if a key is the name of a weight.
    A search error is a score more than 0.002 below the best of any run and of `best_scores`.
    """
    bleu = None if references is None else import_extra("sacrebleu", "bleu").BLEU
    models, stateful = _alternatives(lm, weights), listed(features, "features")
    settings = product(_named(searches).items(), models.items(), minimize, recombine, beams)
    runs = [
        _Run(name, make(beam), beam, *model, stateful, minimized, recombined)
        for (name, make), model, minimized, recombined, beam in settings
    ]
    if not runs:
        raise InputError("there is nothing to compare: name a search, a model and a beam")
    for number, forest in enumerate(forests):
        first = number % len(runs)  # The first run warms the caches, so each takes that turn.
        for run in runs[first:] + runs[:first]:
            run.add(forest, weights)
    for what, given in {"references": references, "best scores": best_scores}.items():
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
    metric = bleu and bleu(tokenize="none", force=True, references=[references])
    return Comparison(
        tuple(
            _row(run, best, metric and metric.corpus_score(run.texts, None).score) for run in runs
        )
    )


def row_name(lm: object) -> str:
    return lm.rest if isinstance(lm, LanguageModel) and not neural_of(lm) else "-"


def _alternatives(lm: Any, weights: Mapping[str, float]) -> Mapping[str, Models]:
    """Each by the name of its rows."""
    if not isinstance(lm, Mapping):
        return {row_name(lm): lm}
    is_one_set = any(name in weights and not isinstance(lm[name], Mapping) for name in lm)
    return {" + ".join(lm): lm} if is_one_set else lm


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
    )
