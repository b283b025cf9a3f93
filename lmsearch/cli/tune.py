"""`lmsearch tune`."""

import argparse
from functools import partial
from itertools import compress
from pathlib import Path

from lmsearch._util.files import is_stream
from lmsearch._util.threads import map_ahead, thread_count, workers_for
from lmsearch._util.tokens import first_words
from lmsearch.cli.forests import ForestMaker, add_grammar, weights_of
from lmsearch.cli.models import (
    add_models,
    check_models,
    load_features,
    load_first,
    load_others,
    models_under,
)
from lmsearch.cli.options import add_lower_models, add_rest_kind, positive
from lmsearch.cli.searches import SEARCH_HELP, find_search, search_name, usual_beam
from lmsearch.cli.sources import Job, add_source, jobs_of
from lmsearch.errors import InputError, LimitError
from lmsearch.forest.forest import Forest
from lmsearch.scfg.markup import escaped
from lmsearch.training import tune
from lmsearch.training.references import read_references
from lmsearch.training.tuning import DEFAULT_ITERATIONS, DEFAULT_KBEST

SUMMARY = "Tune weights for BLEU on a dev set. The same command goes on after a kill."
EXAMPLE = (
    "lmsearch tune dev.en --references dev.de --lm de.lms --grammar dev.rules.gz "
    "--weights first.weights -o tuned.weights"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--references",
        required=True,
        action="append",
        metavar="FILE",
        help="a translation of each input; repeat it for several",
    )
    add("-o", "--output", default="-", help="the best weights (default: standard output)")
    add("--checkpoint", metavar="FILE", help="default: the output's name, and .checkpoint")
    add_models(parser)
    add_rest_kind(parser)
    add_lower_models(parser)
    add_grammar(parser)
    add_source(parser)
    add = parser.add_argument_group("the search").add_argument
    add("--search", type=search_name, default="auto", help=f"{SEARCH_HELP} (default: %(default)s)")
    add("--beam", type=positive, metavar="K", help="as in decode")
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


def run(options: argparse.Namespace) -> None:
    check_models(options)
    if Path(options.output).is_dir() or not Path(options.output).parent.is_dir():
        raise InputError(f"{options.output} is a folder, or is not in one that exists")
    jobs, references = _dev_set(options)
    weights = weights_of(options) if options.weights else None
    search = find_search(options.search)(options.beam or usual_beam(options.search))
    loaded = {**load_first(options, options.rest, options.lower), **load_others(options)}
    features, threads = load_features(options), thread_count(options.threads)
    make = partial(_forest_of, ForestMaker(options, threads))
    forests = list(map_ahead(make, jobs, workers_for(threads)))
    own_checkpoint = None if is_stream(options.output) else Path(f"{options.output}.checkpoint")
    tuning = tune(
        forests,
        references,
        models_under(forests[0].conventions, loaded),
        weights,
        search=None if options.search == "auto" and not options.beam else search,
        features=features,
        iterations=options.iterations,
        kbest=options.kbest,
        seed=options.seed,
        threads=threads,
        checkpoint=options.checkpoint or own_checkpoint,
        progress=True,
    )
    tuning.weights.save(options.output)
    if own_checkpoint and not options.checkpoint:
        own_checkpoint.unlink()


def _dev_set(options: argparse.Namespace) -> tuple[list[Job], list[list[str]]]:
    """A blank line of the input is left out."""
    jobs = list(jobs_of(options))
    is_used = [not isinstance(job.source, str) or bool(first_words(job.source, 1)) for job in jobs]
    if not any(is_used):
        raise InputError("there is nothing to tune on: the input is empty")
    references = read_references(options.references, "the input", is_used)
    if options.format == "joshua":
        references = [list(map(escaped, some)) for some in references]
    return list(compress(jobs, is_used)), list(compress(references, is_used))


def _forest_of(maker: ForestMaker, job: Job) -> Forest:
    try:
        return maker(job)
    except LimitError as error:
        raise LimitError(f"{job.place}: {error}") from None
