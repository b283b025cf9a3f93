"""`lmsearch compare`."""

import argparse
import math
from collections.abc import Iterable, Iterator
from copy import copy
from typing import Any, get_args

from lmsearch._util.files import read_lines
from lmsearch._util.progress import Advance, progress_bar
from lmsearch.cli.options import positive_or_none
from lmsearch.cli.paths import Use
from lmsearch.cli.running.console import emit, report
from lmsearch.cli.translating.flags import add_translator, check_flags
from lmsearch.cli.translating.loader import load_translator, need_weights
from lmsearch.cli.translating.parsing_ahead import with_parses
from lmsearch.cli.translating.searches import SEARCH_HELP, find_search, search_name
from lmsearch.cli.translating.sources import (
    Job,
    add_references,
    as_printed,
    empty_forest,
    forest_of,
    jobs_of,
    references_of,
)
from lmsearch.comparison.plot import plot_format
from lmsearch.comparison.running import DEFAULT_BEAMS, MakeSearch, compare
from lmsearch.errors import InputError, LimitError
from lmsearch.forest.forest import Forest
from lmsearch.lm.loading import load_each
from lmsearch.lm.mapped import MappedModel
from lmsearch.lm.model import LanguageModel, neural_of
from lmsearch.lm.rest import RestKind
from lmsearch.translating.translator import Translator

SUMMARY = "Run several searches, beams and rest costs, and compare time with accuracy."
EXAMPLE = (
    "lmsearch compare test.en --lm de.lms --weights weights --grammar rules.gz "
    "--beam 10 100 1000 --plot searches.svg"
)

SWITCH = {"on": (True,), "off": (False,), "both": (True, False)}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_translator(parser)
    add = parser.add_argument_group("the comparison").add_argument
    add(
        "--search",
        nargs="+",
        type=search_name,
        help=f"{SEARCH_HELP} (default: incremental cube left-to-right, or for a neural model auto)",
    )
    add(
        "--beam",
        nargs="+",
        type=positive_or_none,
        default=DEFAULT_BEAMS,
        metavar="K",
        help="default: 10 100 1000",
    )
    add("--rest", nargs="+", choices=get_args(RestKind), help="kinds of rest costs")
    add("--minimize", choices=SWITCH, default="on", help="state minimization (default: on)")
    add("--recombine", choices=SWITCH, default="on", help="recombination (default: on)")
    add_references(add)
    add("--best-scores", type=Use.READ, metavar="FILE", help="the best known score for each line")
    add(
        "--plot",
        type=Use.WRITE,
        metavar="FILE",
        help="where to draw the plot: *.svg, *.png or *.pdf",
    )


def complete(options: argparse.Namespace) -> None:
    check_flags(options)
    need_weights(options)
    if options.plot:
        plot_format(options.plot)


def run(options: argparse.Namespace) -> None:
    searches = {name: find_search(name) for name in options.search or ()}
    jobs = list(jobs_of(options))
    references = options.references and references_of(options, jobs)
    best_scores = options.best_scores and _read_scores(options.best_scores)
    if options.best_scores and len(best_scores) != len(jobs):
        raise InputError(
            f"{options.best_scores} has {len(best_scores)} lines for {len(jobs)} sentences"
        )
    translator, alternatives = _load(options)
    with progress_bar("sentences", len(jobs)) as advance:
        comparison = compare(
            _forests(with_parses(jobs, translator), translator, advance),
            None if alternatives else translator.lm,
            translator.weights,
            searches or _usual_searches(translator),
            options.beam,
            alternatives=alternatives,
            minimize=SWITCH[options.minimize],
            recombine=SWITCH[options.recombine],
            references=references and as_printed(references, translator),
            best_scores=best_scores,
            features=translator.features,
            show=translator.show,
        )
    emit(f"{comparison}\n")
    if options.plot:
        comparison.plot(options.plot)


def _usual_searches(translator: Translator) -> dict[str, MakeSearch]:
    models = translator.models.values()
    is_neural = any(isinstance(model, LanguageModel) and neural_of(model) for model in models)
    names = ["auto"] if is_neural else ["incremental", "cube", "left-to-right"]
    return {name: find_search(name) for name in names}


def _load(options: argparse.Namespace) -> tuple[Translator, dict[str, Any]]:
    """With the models for each kind of rest costs. A file is read once, since it can be a pipe."""
    if not options.rest:
        return load_translator(options, 1), {}
    rests: list[RestKind] = list(dict.fromkeys(options.rest))
    models = load_each(options.lm[0].source, rests, options.lower)
    translator = load_translator(options, 1, lambda _: models[0])
    pairs = zip(rests, models, strict=True)
    return translator, {rest: _swapped(translator.lm, models[0], model) for rest, model in pairs}


def _swapped(lm: Any, old: LanguageModel, new: LanguageModel) -> Any:
    if isinstance(lm, dict):
        return {name: _swapped(model, old, new) for name, model in lm.items()}
    if isinstance(lm, MappedModel) and lm.model is old:
        lm = copy(lm)
        lm.model = new
    return new if lm is old else lm


def _forests(jobs: Iterable[Job], translator: Translator, advance: Advance) -> Iterator[Forest]:
    for job in jobs:
        try:
            forest = forest_of(job, translator)
        except LimitError as error:
            report("warning", f"{job.place}: {error}")
            forest = empty_forest(translator)
        yield forest
        advance(1)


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
