"""`lmsearch convert`."""

import argparse

from lmsearch.cli.options import add_lower_models, add_store, store_options
from lmsearch.lm.loading import load
from lmsearch.lm.model_files import check_output_name

SUMMARY = "Convert a model between ARPA and binary, or from one store to another."
EXAMPLE = "lmsearch convert de.arpa.gz de.lms --store trie --quantize 8"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", help="an ARPA file, an .lms file or a KenLM trie")
    parser.add_argument("output", help="binary if its name ends in .lms, and otherwise ARPA")
    add_store(parser)
    add_lower_models(parser)


def run(options: argparse.Namespace) -> None:
    check_output_name(options.output)
    chosen = store_options(options, options.output)
    load(options.input, lower=options.lower, verify=True, **chosen).save(options.output)
