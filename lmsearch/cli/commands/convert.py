"""`lmsearch convert`."""

import argparse

from lmsearch.cli.options import add_lower_models, add_store, add_temp_dir, store_options
from lmsearch.cli.paths import Use
from lmsearch.lm.files.model_files import check_output_name
from lmsearch.lm.loading import convert
from lmsearch.lm.scratch import DEFAULT_MEMORY, Scratch
from lmsearch.lm.stores.building import StoreOptions

SUMMARY = "Convert a model between ARPA and binary, or from one store to another."
EXAMPLE = "lmsearch convert de.arpa.gz de.lms --store trie --quantize 8"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", type=Use.READ, help="an ARPA file, an .lms file or a KenLM trie")
    add("output", type=Use.WRITE, help="binary if its name ends in .lms, and otherwise ARPA")
    add_store(parser)
    add_lower_models(parser)
    add("--memory", default=DEFAULT_MEMORY, metavar="SIZE", help="default: %(default)s")
    add_temp_dir(parser)


def complete(options: argparse.Namespace) -> None:
    check_output_name(options.output)


def run(options: argparse.Namespace) -> None:
    chosen = StoreOptions(**store_options(options, options.output))
    scratch = Scratch(options.memory, options.temp_dir)
    convert(options.input, options.output, chosen, options.lower, scratch)
