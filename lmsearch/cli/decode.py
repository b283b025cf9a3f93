"""`lmsearch decode`."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lmsearch._util.streams import map_in_order
from lmsearch.cli.console import progress
from lmsearch.cli.forests import ForestMaker, add_grammar, weights_of
from lmsearch.cli.models import (
    Loaded,
    add_models,
    check_models,
    load_features,
    load_first,
    load_others,
    models_under,
)
from lmsearch.cli.options import (
    add_lower_models,
    add_rest_kind,
    positive,
    positive_or_none,
)
from lmsearch.cli.searches import SEARCH_HELP, find_search, search_name, usual_beam
from lmsearch.cli.sources import Job, add_source, count_jobs, jobs_of
from lmsearch.cli.streaming import add_scheduler, run_tasks, write
from lmsearch.cli.work import Output
from lmsearch.errors import LimitError
from lmsearch.forest.derivation import Derivation
from lmsearch.forest.weights import Weights
from lmsearch.lattices.lattice import Lattice
from lmsearch.search.adapters import as_search
from lmsearch.search.decoding import complaints_about, scoring_for
from lmsearch.search.features import Feature
from lmsearch.search.left_to_right import DEFAULT_STEP_BEAM
from lmsearch.search.protocol import Search
from lmsearch.search.protocol import run as run_search
from lmsearch.search.result import check_list_size
from lmsearch.search.strategies import DEFAULT_BEAM
from lmsearch.search.task import Task

SUMMARY = "Translate sentences or lattices with a grammar, or search lattices or saved forests."
EXAMPLE = "lmsearch decode --lm de.arpa.gz --weights weights --grammar rules.gz < test.en"

FILE_OPTIONS = ("lm", "word_map", "lower", "weights", "grammar", "glue", "parser")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_models(parser)
    add_rest_kind(parser)
    add_lower_models(parser)
    add_grammar(parser)
    add_source(parser)
    add = parser.add_argument_group("the search").add_argument
    add(
        "--search",
        type=search_name,
        default="auto",
        help=f"{SEARCH_HELP} (default: %(default)s)",
    )
    add(
        "--beam",
        type=positive_or_none,
        default=argparse.SUPPRESS,
        metavar="K",
        help=f"time against accuracy, or 'none' (default: {DEFAULT_STEP_BEAM} for auto, "
        f"left-to-right and coarse-to-fine, and else {DEFAULT_BEAM})",
    )
    add("--kbest", type=positive, metavar="K", help="print 'id ||| text ||| features ||| score'")
    add("--unique", action="store_true", help="list distinct strings instead of derivations")
    add("--no-minimize", action="store_true", help="keep full state, as an experiment")
    add("--no-recombine", action="store_true", help="merge no hypotheses, as an experiment")
    add("--threads", type=positive, default=1, metavar="N", help="default: %(default)s")
    add_scheduler(parser)


def run(options: argparse.Namespace) -> None:
    check_list_size(options.kbest or 1)
    check_models(options)
    jobs = jobs_of(options)
    if options.scheduler:
        outputs = run_tasks(load, options, FILE_OPTIONS, jobs)
    else:
        outputs = map_in_order(load(options), jobs, options.threads)
    with progress("sentences", lambda: count_jobs(options)) as advance:
        for output in outputs:
            write(output)
            advance(1)


def load(options: argparse.Namespace) -> Callable[[Job], Output]:
    weights = weights_of(options)
    search = find_search(options.search)(getattr(options, "beam", usual_beam(options.search)))
    makers: list[Callable[[], Any]] = [
        lambda: ForestMaker(options, options.threads),
        lambda: {**load_first(options, options.rest, options.lower), **load_others(options)},
    ]
    features = load_features(options)
    make_forest, models = map_in_order(lambda make: make(), makers, options.threads)
    switches = {"minimize": not options.no_minimize, "recombine": not options.no_recombine}
    return _Decoder(
        make_forest,
        models,
        features,
        weights,
        as_search(search),
        switches,
        options.kbest,
        options.unique,
    )


@dataclass(frozen=True)
class _Decoder:
    make_forest: ForestMaker
    models: Loaded
    features: list[Feature]
    weights: Weights
    search: Search
    switches: dict[str, Any]
    kbest: int | None
    unique: bool

    def __call__(self, job: Job) -> Output:
        try:
            forest = self.make_forest(job)
            lm = models_under(forest.conventions, self.models)
            task = Task(
                forest, scoring_for(forest, lm, self.weights, self.features), **self.switches
            )
            result = run_search(self.search, task)
            derivations = result.kbest(self.kbest or 1, self.unique)
        except LimitError as error:
            return self._empty_record(job, error)
        if not derivations:
            return self._empty_record(job, "no parse")
        lines = (_kbest_line(job.number, found) for found in derivations)
        text = "".join(lines) if self.kbest else derivations[0].text + "\n"
        return Output(text, [*complaints_about(task, result), *self._unweighted(job)])

    def _unweighted(self, job: Job) -> list[str]:
        arcs = job.source.arcs if isinstance(job.source, Lattice) else []
        names = {name for arc in arcs for name, value in arc.features.items() if value}
        if names and names.isdisjoint(self.weights):
            return [
                f"{job.place}: its scores are ignored: no weight for {', '.join(sorted(names))}"
            ]
        return []

    def _empty_record(self, job: Job, cause: object) -> Output:
        record = "\n" if self.kbest is None else f"{job.number} |||  |||  ||| -inf\n"
        return Output(record, [f"{job.place}: {cause}"])


def _kbest_line(number: str, derivation: Derivation) -> str:
    features = " ".join(f"{name}={value:.8g}" for name, value in derivation.features.items())
    return f"{number} ||| {derivation.text} ||| {features} ||| {derivation.score:.8g}\n"
