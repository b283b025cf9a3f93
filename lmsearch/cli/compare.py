"""`lmsearch compare`."""

import argparse
import math
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from typing import get_args

from lmsearch._util.files import read_lines
from lmsearch._util.progress import Advance, progress_bar
from lmsearch.cli.console import emit, report
from lmsearch.cli.forests import ForestMaker, add_grammar, empty_forest, weights_of
from lmsearch.cli.models import (
    Loaded,
    add_models,
    check_models,
    load_features,
    load_first,
    load_others,
    models_under,
)
from lmsearch.cli.options import add_lower_models, positive_or_none
from lmsearch.cli.searches import SEARCH_HELP, find_search, search_name
from lmsearch.cli.sources import Job, add_source, count_jobs, jobs_of
from lmsearch.comparison.plot import plot_format
from lmsearch.comparison.running import DEFAULT_BEAMS, compare, row_name
from lmsearch.errors import InputError, LimitError
from lmsearch.forest.conventions import conventions_of
from lmsearch.forest.forest import Forest
from lmsearch.lm.loading import load_each
from lmsearch.lm.mapped import MappedModel
from lmsearch.lm.model import LanguageModel
from lmsearch.lm.rest import RestKind
from lmsearch.search.scoring import Model, Models

SUMMARY = "Run several searches, beams and rest costs, and compare time with accuracy."
EXAMPLE = (
    "lmsearch compare test.en --lm de.lms --weights weights --grammar rules.gz "
    "--beam 10 100 1000 --plot searches.svg"
)

SWITCH = {"on": (True,), "off": (False,), "both": (True, False)}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_models(parser)
    add_lower_models(parser)
    add_grammar(parser)
    add_source(parser)
    add = parser.add_argument_group("the comparison").add_argument
    add(
        "--search",
        nargs="+",
        type=search_name,
        default=["incremental", "cube", "left-to-right"],
        help=f"{SEARCH_HELP} (default: incremental cube left-to-right)",
    )
    add(
        "--beam",
        nargs="+",
        type=positive_or_none,
        default=DEFAULT_BEAMS,
        metavar="K",
        help="default: 10 100 1000",
    )
    add("--rest", nargs="+", choices=get_args(RestKind), default=[None], help="kinds of rest costs")
    add("--minimize", choices=SWITCH, default="on", help="state minimization (default: on)")
    add("--recombine", choices=SWITCH, default="on", help="recombination (default: on)")
    add("--references", metavar="FILE", help="a translation for each line, for BLEU")
    add("--best-scores", metavar="FILE", help="the best known score for each line")
    add("--plot", metavar="FILE", help="where to draw the plot: *.svg, *.png or *.pdf")


def run(options: argparse.Namespace) -> None:
    check_models(options)
    if not options.weights:
        raise InputError("give --weights")
    if options.plot:
        plot_format(options.plot)
    weights, total = weights_of(options), count_jobs(options)
    searches = {name: find_search(name) for name in options.search}
    references = options.references and _read_references(options.references)
    best_scores = options.best_scores and _read_scores(options.best_scores)
    for path, column in {options.references: references, options.best_scores: best_scores}.items():
        if path and total not in (None, len(column)):
            raise InputError(f"{path} has {len(column)} lines for {total} sentences")
    jobs, make_forest = jobs_of(options), ForestMaker(options)
    models, features = _alternatives(options), load_features(options)
    with progress_bar("sentences", total) as advance:
        comparison = compare(
            *(_forests(jobs, make_forest, advance), models, weights),
            *(searches, options.beam),
            minimize=SWITCH[options.minimize],
            recombine=SWITCH[options.recombine],
            references=references,
            best_scores=best_scores,
            features=features,
        )
    emit(f"{comparison}\n")
    if options.plot:
        comparison.plot(options.plot)


def _alternatives(options: argparse.Namespace) -> dict[str, Models]:
    """The models with each kind of rest costs for the first."""
    others = load_others(options)
    return {
        name: models_under(options.format, {**first, **others})
        for name, first in _first_models(options).items()
    }


def _first_models(options: argparse.Namespace) -> dict[str, Loaded]:
    """Each file is read once, since it can be a pipe."""
    if options.rest == [None]:
        first = load_first(options, None, options.lower)
        return {row_name(next(iter(first.values()), None)): first}
    (name, path), rests = options.lm[0], list(dict.fromkeys(options.rest))
    models: Sequence[Model] = (plain := load_each(path, rests, options.lower))
    usual = conventions_of(options.format).model
    for owner, classes in options.word_map:
        if (owner or usual) == (name or usual):
            models = _through_map(plain, classes)
    return {rest: {name: model} for rest, model in zip(rests, models, strict=True)}


def _through_map(models: Sequence[LanguageModel], path: str) -> list[MappedModel]:
    first = MappedModel(models[0], path)
    mapped = [copy(first) for _ in models]
    for each, model in zip(mapped, models, strict=True):
        each.model = model
    return mapped


def _forests(jobs: Iterable[Job], make_forest: ForestMaker, advance: Advance) -> Iterator[Forest]:
    for job in jobs:
        try:
            forest = make_forest(job)
        except LimitError as error:
            report("warning", f"{job.place}: {error}")
            forest = empty_forest()
        yield forest
        advance(1)


def _read_references(path: str) -> list[str]:
    with read_lines(path) as lines:
        return list(lines)


def _read_scores(path: str) -> list[float]:
    scores = []
    with read_lines(path) as lines:
        while lines.peek() is not None:
            try:
                scores.append(float(next(lines)))
            except ValueError:
                scores.append(math.nan)
            if not math.isfinite(scores[-1]):
                raise lines.unexpected("one finite number")
    return scores
