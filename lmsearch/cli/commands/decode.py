"""`lmsearch decode`."""

import argparse
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from lmsearch._util.streams import map_in_order
from lmsearch.cli.options import add_rest_kind, positive
from lmsearch.cli.running.console import progress
from lmsearch.cli.running.streaming import add_scheduler, run_tasks, write
from lmsearch.cli.running.work import Output
from lmsearch.cli.translating.flags import add_translator, check_flags
from lmsearch.cli.translating.loader import load_translator, need_weights
from lmsearch.cli.translating.parsing_ahead import with_parses
from lmsearch.cli.translating.records import Records, add_records
from lmsearch.cli.translating.searches import add_search, search_of
from lmsearch.cli.translating.sources import (
    Job,
    count_jobs,
    empty_forest,
    forest_folder,
    forest_of,
    jobs_of,
)
from lmsearch.cli.translating.targets import add_targets, load_glossary, search_within
from lmsearch.errors import InputError, LimitError
from lmsearch.forest.forest import Forest
from lmsearch.lattices.lattice import Lattice
from lmsearch.search.result import check_list_size

SUMMARY = "Translate sentences or lattices with a grammar, or search lattices or saved forests."
EXAMPLE = "lmsearch decode --lm de.arpa.gz --weights weights --grammar rules.gz < test.en"

SAVED_STRINGS = 100  # A saved forest is for lists and posteriors, so it is searched as for a list.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_translator(parser)
    add_rest_kind(parser)
    add_targets(parser)
    add = parser.add_argument_group("the search").add_argument
    add_search(add)
    add("--no-minimize", action="store_true", help="keep full state, as an experiment")
    add("--no-recombine", action="store_true", help="merge no hypotheses, as an experiment")
    add("--threads", type=positive, default=1, metavar="N", help="default: %(default)s")
    add_records(parser)
    add_scheduler(parser)


def complete(options: argparse.Namespace) -> None:
    check_list_size(options.kbest or 1)
    check_flags(options)
    need_weights(options)


def run(options: argparse.Namespace) -> None:
    jobs = jobs_of(options)
    with forest_folder(options.save_forests) if options.save_forests else nullcontext():
        if options.scheduler:
            outputs = run_tasks(_Decoder, options, enumerate(jobs))
        else:
            decoder = _Decoder(options)
            parsed = with_parses(jobs, decoder.translator)
            outputs = map_in_order(decoder, enumerate(parsed), options.threads)
        with progress("sentences", lambda: count_jobs(options)) as advance:
            unmet = 0
            for output in outputs:
                write(output)
                advance(1)
                unmet += bool(output.totals)
    if unmet:
        raise InputError(f"the constraints of {unmet:,} line(s) could not all be met")


class _Decoder:
    """Threads can share one."""

    def __init__(self, options: argparse.Namespace) -> None:
        self._options, self._records, self._search = options, Records(options), search_of(options)
        self.translator = load_translator(options, options.threads)
        self._glossary = load_glossary(options)

    def __call__(self, numbered: tuple[int, Job]) -> Output:
        (position, job), options = numbered, self._options
        try:
            result, complaints, unmet = search_within(
                self.translator,
                forest_of(job, self.translator),
                self._search,
                self._glossary & job.target,
                minimize=not options.no_minimize,
                recombine=not options.no_recombine,
                kbest=max(options.kbest or 1, SAVED_STRINGS if options.save_forests else 1),
            )
            derivations = result.kbest(options.kbest or 1, options.unique)
            self._save(position, result.to_forest)
        except LimitError as error:
            self._save(position, lambda: empty_forest(self.translator))
            return Output(self._records.of(job.number, []), [f"{job.place}: {error}"], job.target)
        complaints = (
            [*complaints, *self._unweighted(job)] if derivations else [f"{job.place}: no parse"]
        )
        placed = (f"{job.place}: {message}" for message in unmet)
        return Output(self._records.of(job.number, derivations), [*placed, *complaints], unmet)

    def _save(self, position: int, make_forest: Callable[[], Forest]) -> None:
        if self._options.save_forests:
            make_forest().save(Path(self._options.save_forests, str(position)))

    def _unweighted(self, job: Job) -> list[str]:
        arcs = job.source.arcs if isinstance(job.source, Lattice) else []
        names = {name for arc in arcs for name, value in arc.features.items() if value}
        if names and names.isdisjoint(self.translator.weights):
            return [
                f"{job.place}: its scores are ignored: no weight for {', '.join(sorted(names))}"
            ]
        return []
