"""`lmsearch prune`."""

import argparse
import sys

from lmsearch.cli.options import add_store, store_options
from lmsearch.cli.paths import Use
from lmsearch.lm.editing.entropy_pruning import Goal, pruned
from lmsearch.lm.files.model_files import check_output_name, write_ngrams
from lmsearch.lm.loading import ModelContent
from lmsearch.lm.scratch import Scratch
from lmsearch.lm.stores.building import StoreOptions

SUMMARY = "Shrink a model by dropping the n-grams that matter least."
EXAMPLE = "lmsearch prune de.lms small.lms --size 10%"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Use.READ, help="an ARPA file, an .lms file or a KenLM trie")
    parser.add_argument(
        "output", type=Use.WRITE, help="binary if its name ends in .lms, and otherwise ARPA"
    )
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    add("--size", metavar="N", help="how many n-grams to keep, or a share such as 10%%")
    add(
        "--threshold",
        type=float,
        metavar="T",
        help="drop each n-gram whose loss raises perplexity by less than this fraction, as in 1e-7",
    )
    add_store(parser)


def complete(options: argparse.Namespace) -> None:
    check_output_name(options.output)


def run(options: argparse.Namespace) -> None:
    chosen = StoreOptions(**store_options(options, options.output))
    goal = Goal(options.threshold, options.size)
    source = ModelContent(options.input, Scratch(), verify=True)
    before = source.ngrams()
    after = pruned(before, goal)
    write_ngrams(options.output, after, source.completed(chosen))
    for length, (old, new) in enumerate(zip(before.levels, after.levels, strict=True), 1):
        print(f"{length}-grams: {len(new):,} of {len(old):,}", file=sys.stderr)
