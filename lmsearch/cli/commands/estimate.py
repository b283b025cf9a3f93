"""`lmsearch estimate`."""

import argparse
from pathlib import Path
from typing import get_args

from lmsearch.cli.markers import add_skip_markers
from lmsearch.cli.options import add_store, add_temp_dir, positive
from lmsearch.cli.paths import Use
from lmsearch.cli.running.streaming import add_scheduler
from lmsearch.lm.estimation.discounts import SmoothingKind
from lmsearch.lm.estimation.pipeline import estimate
from lmsearch.lm.scratch import DEFAULT_MEMORY

SUMMARY = "Estimate an n-gram model from text, in bounded memory."
EXAMPLE = "lmsearch estimate train.de.gz --order 5 --rest lower -o de.lms"

PASSED_ON = (
    *(
        "smoothing",
        "prune",
        "vocabulary",
        "max_words",
        "keep_listed",
        "map_unlisted",
        "skip_markers",
    ),
    *("rest", "store", "quantize", "memory", "threads", "temp_dir", "scheduler"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "text",
        type=Use.READ,
        nargs="*",
        default=["-"],
        help="one sentence a line (default: standard input)",
    )
    add("--order", type=positive, required=True, metavar="N", help="the longest n-gram")
    add(
        "-o",
        "--output",
        type=Use.WRITE,
        default="-",
        help="ARPA, or binary if *.lms (default: standard output)",
    )
    add("--smoothing", choices=get_args(SmoothingKind), default="kneser-ney")
    add(
        "--prune",
        type=int,
        nargs="+",
        default=(),
        metavar="T",
        help="for each order, drop n-grams seen at most T times; the last T repeats",
    )
    add(
        "--vocabulary",
        type=Use.READ,
        metavar="FILE",
        help="keep only the n-grams of the words in this file",
    )
    add("--max-words", type=positive, metavar="N", help="keep only those of the N commonest words")
    add("--keep-listed", action="store_true", help="keep --vocabulary's words that the text lacks")
    add("--map-unlisted", action="store_true", help="count the words that are not kept as <unk>")
    add_skip_markers(parser)
    add_store(parser)
    add("--memory", default=DEFAULT_MEMORY, metavar="SIZE", help="default: %(default)s")
    add("--threads", type=positive, metavar="N", help="default: one for each core, up to 8")
    add_temp_dir(parser)
    add_scheduler(parser)


def run(options: argparse.Namespace) -> None:
    chosen = {name: getattr(options, name) for name in PASSED_ON}
    estimate([*map(Path, options.text)], options.order, options.output, progress=True, **chosen)
