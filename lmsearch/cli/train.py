"""`lmsearch train`."""

import argparse

from lmsearch.cli.console import emit
from lmsearch.cli.extract import add_bitext, bitext_options
from lmsearch.cli.models import Named, check_models, load_first, load_others, models_under
from lmsearch.cli.options import positive, use_threads
from lmsearch.cli.tune import add_tuning
from lmsearch.training import train
from lmsearch.training.pipeline import DEFAULT_ITERATIONS, DEFAULT_ORDER

SUMMARY = "Make a tuned system from a bitext. The same command goes on after a kill."
EXAMPLE = (
    "lmsearch train --source train.en --target train.de --dev-source dev.en --dev-target dev.de "
    "-o en-de"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="SYSTEM", help="its folder")
    add_bitext(parser)
    add = parser.add_argument_group("the language models").add_argument
    add(
        "--lm",
        type=Named.parse,
        action="append",
        default=[],
        metavar="[NAME=]MODEL",
        help="as in decode (default: one that is estimated from --target)",
    )
    add(
        "--word-map",
        type=Named.parse,
        action="append",
        default=[],
        metavar="[NAME=]FILE",
        help="as in decode",
    )
    add("--order", type=positive, metavar="N", help=f"of an estimate (default: {DEFAULT_ORDER})")
    add = parser.add_argument_group("the dev set").add_argument
    add("--dev-source", required=True, metavar="FILE", help="the sentences to tune on")
    add(
        "--dev-target",
        required=True,
        action="extend",
        nargs="+",
        metavar="FILE",
        help="one file of references, or several",
    )
    add_tuning(parser, DEFAULT_ITERATIONS)
    parser.set_defaults(format="cdec", rest=None, lower=())


def run(options: argparse.Namespace) -> None:
    check_models(options)
    chosen = bitext_options(options)
    use_threads(options.parser and options.threads)
    loaded = {**load_first(options, None, ()), **load_others(options)}
    system = train(
        options.source,
        options.target,
        options.dev_source,
        options.dev_target,
        options.output,
        lm=models_under(options.format, loaded) if loaded else None,
        order=options.order,
        parser=options.parser,
        device=options.device,
        iterations=options.iterations,
        seed=options.seed,
        threads=options.threads,
        progress=True,
        **chosen,
    )
    emit(f"dev BLEU {system.dev_bleu:.2f}\n")
