"""`lmsearch train`."""

import argparse

from lmsearch.cli.bitexts import add_bitext, bitext_options
from lmsearch.cli.commands.tune import add_tuning
from lmsearch.cli.options import add_temp_dir, positive, use_threads
from lmsearch.cli.paths import Use
from lmsearch.cli.running.console import emit
from lmsearch.cli.translating.models import add_models, load_models
from lmsearch.training import train
from lmsearch.training.pipeline import CONVENTIONS, DEFAULT_ITERATIONS, DEFAULT_ORDER

SUMMARY = "Make a tuned system from a bitext. The same command goes on after a kill."
EXAMPLE = (
    "lmsearch train --source train.en --target train.de --dev-source dev.en --dev-target dev.de "
    "-o en-de"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Use.FILL, required=True, metavar="SYSTEM", help="its folder"
    )
    add_bitext(parser)
    add_models(parser)
    add = parser.add_argument
    add(
        "--save-alignments",
        type=Use.WRITE,
        metavar="FILE",
        help="write a line of links for each pair",
    )
    add(
        "--order",
        type=positive,
        metavar="N",
        help=f"with no --lm, that of the model of --target (default: {DEFAULT_ORDER})",
    )
    add = parser.add_argument_group("the dev set").add_argument
    add(
        "--dev-source",
        type=Use.READ,
        required=True,
        metavar="FILE",
        help="the sentences to tune on",
    )
    text = "one file of references, or several (default: after ||| or a tab in --dev-source)"
    add("--dev-target", type=Use.READ, nargs="+", metavar="FILE", help=text)
    add_tuning(parser, DEFAULT_ITERATIONS)
    add_temp_dir(parser)


def run(options: argparse.Namespace) -> None:
    chosen = bitext_options(options)
    use_threads(options.parser and options.threads)
    system = train(
        options.source,
        options.target,
        options.dev_source,
        options.dev_target,
        options.output,
        lm=load_models(options, CONVENTIONS.model, {}) or None,
        order=options.order,
        parser=options.parser,
        device=options.device,
        iterations=options.iterations,
        seed=options.seed,
        threads=options.threads,
        save_alignments=options.save_alignments,
        temp_dir=options.temp_dir,
        progress=True,
        **chosen,
    )
    emit(f"dev BLEU {system.dev_bleu:.2f}\n")
