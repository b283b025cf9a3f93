"""`lmsearch tune`."""

import argparse
from contextlib import suppress
from functools import partial
from itertools import compress
from pathlib import Path
from typing import get_args

from lmsearch._util.files import is_stream
from lmsearch._util.threads import map_ahead, thread_count, workers_for
from lmsearch.cli.options import add_rest_kind, positive
from lmsearch.cli.paths import Use
from lmsearch.cli.translating.flags import add_translator, check_flags
from lmsearch.cli.translating.loader import load_translator
from lmsearch.cli.translating.parsing_ahead import with_parses
from lmsearch.cli.translating.searches import add_search, search_of
from lmsearch.cli.translating.sources import (
    Job,
    add_references,
    as_printed,
    forest_of,
    jobs_of,
    references_of,
)
from lmsearch.errors import InputError, LimitError
from lmsearch.forest.forest import Forest
from lmsearch.training import System, tune
from lmsearch.training.tuning import DEFAULT_ITERATIONS, DEFAULT_KBEST, Metric
from lmsearch.translating.translator import Translator

SUMMARY = (
    "Tune weights for BLEU or word error rate on a dev set. The same command goes on after a kill."
)
EXAMPLE = (
    "lmsearch tune dev.en --references dev.de --lm de.lms --grammar dev.rules.gz "
    "--weights first.weights -o tuned.weights"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_references(add, required=True)
    add(
        "-o",
        "--output",
        type=Use.WRITE,
        default="-",
        help="the best weights (default: standard output)",
    )
    add(
        "--checkpoint",
        type=Use.WRITE,
        metavar="FILE",
        help="default: the output's name, and .checkpoint",
    )
    add("--metric", choices=get_args(Metric), default="bleu", help="wer is word error rate")
    add_translator(parser)
    add_rest_kind(parser)
    add = parser.add_argument_group("the search").add_argument
    add_search(add)
    add(
        "--kbest",
        type=positive,
        default=DEFAULT_KBEST,
        metavar="K",
        help="the strings listed for each input (default: %(default)s)",
    )
    add("--threads", type=positive, metavar="N", help="default: one for each core, up to 8")
    add_tuning(parser, DEFAULT_ITERATIONS)


def add_tuning(parser: argparse.ArgumentParser, iterations: int) -> None:
    add = parser.add_argument_group("tuning").add_argument
    add("--iterations", type=int, default=iterations, metavar="N", help="default: %(default)s")
    add("--seed", type=int, default=0, metavar="N", help="default: %(default)s")


def complete(options: argparse.Namespace) -> None:
    check_flags(options)
    options.keeps_checkpoint = options.checkpoint is not None
    if not options.keeps_checkpoint and not is_stream(options.output):
        options.checkpoint = f"{options.output}.checkpoint"


def run(options: argparse.Namespace) -> None:
    jobs, search, threads = (
        list(jobs_of(options)),
        search_of(options),
        thread_count(options.threads),
    )
    is_used = [not job.is_blank for job in jobs]
    if not any(is_used):
        raise InputError("there is nothing to tune on: the input is empty")
    references = list(compress(references_of(options, jobs), is_used))
    translator = load_translator(options, threads)
    tuning = tune(
        _forests(list(compress(jobs, is_used)), translator, threads),
        as_printed(references, translator),
        translator.lm,
        translator.weights or None,
        search=search,
        features=translator.features,
        metric=options.metric,
        show=translator.show,
        iterations=options.iterations,
        kbest=options.kbest,
        seed=options.seed,
        threads=threads,
        checkpoint=options.checkpoint,
        progress=True,
    )
    tuning.weights.save(options.output)
    if options.checkpoint and not options.keeps_checkpoint:
        Path(options.checkpoint).unlink()


def _forests(jobs: list[Job], translator: Translator, threads: int) -> list[Forest]:
    if isinstance(translator, System) and isinstance(jobs[0].source, str):
        with suppress(InputError):  # One by one, the error gets its place.
            sentences, trees = [str(job.source) for job in jobs], [job.tree for job in jobs]
            return translator.parse_batch(sentences, trees=trees, threads=threads)
    make = partial(_forest_of, translator)
    return list(map_ahead(make, with_parses(jobs, translator), workers_for(threads)))


def _forest_of(translator: Translator, job: Job) -> Forest:
    try:
        return forest_of(job, translator)
    except LimitError as error:
        raise LimitError(f"{job.place}: {error}") from None
