"""`lmsearch decode`."""

import argparse
from dataclasses import dataclass
from typing import Any

from lmsearch.cli.console import emit, progress, report
from lmsearch.cli.options import (
    add_lower_models,
    add_model,
    add_rest_kind,
    positive,
    positive_or_none,
)
from lmsearch.cli.searches import SEARCH_HELP, find_search, search_name
from lmsearch.cli.sources import Job, add_source, count_jobs, jobs_of, weights_of
from lmsearch.cli.threads import map_in_order
from lmsearch.errors import LimitError
from lmsearch.forest.derivation import Derivation
from lmsearch.forest.weights import Weights
from lmsearch.lm.loading import load
from lmsearch.lm.model import LanguageModel
from lmsearch.search.decoding import Strategy, decode
from lmsearch.search.strategies import DEFAULT_BEAM

SUMMARY = "Translate sentences with a grammar, or search saved forests."
EXAMPLE = "lmsearch decode --lm de.arpa.gz --weights weights --grammar rules.gz < test.en"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add_rest_kind(parser)
    add_lower_models(parser)
    add_source(parser)
    add = parser.add_argument
    add(
        "--search",
        type=search_name,
        default="incremental",
        help=f"{SEARCH_HELP} (default: %(default)s)",
    )
    add(
        "--beam",
        type=positive_or_none,
        default=DEFAULT_BEAM,
        metavar="K",
        help="pops for each cell, or 'none' (default: %(default)s)",
    )
    add("--kbest", type=positive, metavar="K", help="print 'id ||| text ||| features ||| score'")
    add("--unique", action="store_true", help="list distinct strings instead of derivations")
    add("--no-minimize", action="store_true", help="keep full state, as an experiment")
    add("--no-recombine", action="store_true", help="merge no hypotheses, as an experiment")
    add("--threads", type=positive, default=1, metavar="N", help="default: %(default)s")


def run(options: argparse.Namespace) -> None:
    weights = weights_of(options)
    search = find_search(options.search)(options.beam)
    jobs = jobs_of(options)
    lm = load(options.lm, rest=options.rest, lower=options.lower)
    switches = {"minimize": not options.no_minimize, "recombine": not options.no_recombine}
    decoder = _Decoder(lm, weights, search, switches, options.kbest, options.unique)
    with progress("sentences", lambda: count_jobs(options)) as advance:
        for record, warning in map_in_order(decoder.translate, jobs, options.threads):
            if warning:
                report("warning", warning)
            emit(record)
            advance(1)


@dataclass(frozen=True)
class _Decoder:
    lm: LanguageModel
    weights: Weights
    search: Strategy
    switches: dict[str, Any]
    kbest: int | None
    unique: bool

    def translate(self, job: Job) -> tuple[str, str | None]:
        """A job's output record, and a warning if it has no translation."""
        try:
            result = decode(job.make_forest(), self.lm, self.weights, self.search, **self.switches)
            derivations = result.kbest(self.kbest or 1, self.unique)
        except LimitError as error:
            return self._empty_record(job), f"{job.place}: {error}"
        if not derivations:
            return self._empty_record(job), f"{job.place}: no parse"
        if self.kbest is None:
            return derivations[0].text + "\n", None
        return "".join(_kbest_line(job.number, found) for found in derivations), None

    def _empty_record(self, job: Job) -> str:
        return "\n" if self.kbest is None else f"{job.number} |||  |||  ||| -inf\n"


def _kbest_line(number: int, derivation: Derivation) -> str:
    features = " ".join(f"{name}={value:.8g}" for name, value in derivation.features.items())
    return f"{number} ||| {derivation.text} ||| {features} ||| {derivation.score:.8g}\n"
