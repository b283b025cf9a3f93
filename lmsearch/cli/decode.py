"""`lmsearch decode`."""

import argparse
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from lmsearch._util.streams import map_in_order
from lmsearch.cli.console import progress
from lmsearch.cli.forests import add_grammar, empty_forest
from lmsearch.cli.models import add_models, check_models, load_features, models_under
from lmsearch.cli.options import add_lower_models, add_rest_kind, positive, positive_or_none
from lmsearch.cli.parsing_ahead import with_parses
from lmsearch.cli.records import Records, add_records
from lmsearch.cli.searches import SEARCH_HELP, find_search, search_name, usual_beam
from lmsearch.cli.setups import check_setup, load_setup
from lmsearch.cli.sources import Job, add_source, count_jobs, jobs_of, make_forest_folder
from lmsearch.cli.streaming import add_scheduler, run_tasks, write
from lmsearch.cli.work import Output
from lmsearch.errors import LimitError
from lmsearch.forest.forest import Forest
from lmsearch.lattices.lattice import Lattice
from lmsearch.search.adapters import as_search
from lmsearch.search.decoding import run_checked, task_for
from lmsearch.search.left_to_right import DEFAULT_STEP_BEAM
from lmsearch.search.result import check_list_size
from lmsearch.search.strategies import DEFAULT_BEAM
from lmsearch.search.task import Task

SUMMARY = "Translate sentences or lattices with a grammar, or search lattices or saved forests."
EXAMPLE = "lmsearch decode --lm de.arpa.gz --weights weights --grammar rules.gz < test.en"

SAVED_STRINGS = 100  # A saved forest is for lists and posteriors, so it is searched as for a list.
FILE_OPTIONS = (
    *("system", "config", "folder", "lm", "word_map", "lower", "weights"),
    *("grammar", "glue", "parser"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--system", metavar="DIR", help="a system from `lmsearch train`")
    parser.add_argument("--config", metavar="FILE", help="a moses.ini, joshua.config or cdec.ini")
    parser.set_defaults(folder=os.curdir)  # Where its paths start, on a cluster's workers too.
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
    add("--no-minimize", action="store_true", help="keep full state, as an experiment")
    add("--no-recombine", action="store_true", help="merge no hypotheses, as an experiment")
    add("--threads", type=positive, default=1, metavar="N", help="default: %(default)s")
    add_records(parser)
    add_scheduler(parser)


def run(options: argparse.Namespace) -> None:
    check_list_size(options.kbest or 1)
    check_setup(options)
    check_models(options)
    jobs = jobs_of(options)
    if options.save_forests:
        make_forest_folder(options.save_forests)
    if options.scheduler:
        outputs = run_tasks(load, options, (*FILE_OPTIONS, "save_forests"), enumerate(jobs))
    else:
        decoder = _Decoder(options)
        outputs = map_in_order(decoder, enumerate(decoder.prepared(jobs)), options.threads)
    with progress("sentences", lambda: count_jobs(options)) as advance:
        for output in outputs:
            write(output)
            advance(1)


def load(options: argparse.Namespace) -> Callable[[tuple[int, Job]], Output]:
    return _Decoder(options)


class _Decoder:
    """Threads can share one."""

    def __init__(self, options: argparse.Namespace) -> None:
        beam = getattr(options, "beam", usual_beam(options.search))
        self._options, self._records = options, Records(options)
        self._search = as_search(find_search(options.search)(beam))
        self._features, self._setup = load_features(options), load_setup(options)

    def prepared(self, jobs: Iterable[Job]) -> Iterable[Job]:
        return with_parses(jobs, self._setup.parser) if self._setup.parser else jobs

    def __call__(self, numbered: tuple[int, Job]) -> Output:
        (position, job), options = numbered, self._options
        try:
            task = self._task(self._setup.make_forest(job))
            result, complaints = run_checked(self._search, task)
            derivations = result.kbest(options.kbest or 1, options.unique)
            self._save(position, result.to_forest)
        except LimitError as error:
            self._save(position, empty_forest)
            return Output(self._records.of(job.number, []), [f"{job.place}: {error}"])
        complaints = [*complaints, *self._unweighted(job)]
        text = self._records.of(job.number, list(map(self._setup.show, derivations)))
        return Output(text, complaints if derivations else [f"{job.place}: no parse"])

    def _task(self, forest: Forest) -> Task:
        lm = models_under(forest.conventions, self._setup.models)
        options = self._options
        kbest = max(options.kbest or 1, SAVED_STRINGS if options.save_forests else 1)
        return task_for(forest, lm, self._setup.weights, self._features, not options.no_minimize, not options.no_recombine, kbest)

    def _save(self, position: int, make_forest: Callable[[], Forest]) -> None:
        if self._options.save_forests:
            make_forest().save(Path(self._options.save_forests, str(position)))

    def _unweighted(self, job: Job) -> list[str]:
        arcs = job.source.arcs if isinstance(job.source, Lattice) else []
        names = {name for arc in arcs for name, value in arc.features.items() if value}
        if names and names.isdisjoint(self._setup.weights):
            return [
                f"{job.place}: its scores are ignored: no weight for {', '.join(sorted(names))}"
            ]
        return []
