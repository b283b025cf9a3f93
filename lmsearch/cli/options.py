"""Options that several commands share."""

import argparse
import os
from typing import Any, get_args

from lmsearch._util.extras import import_extra
from lmsearch._util.files import read_lines
from lmsearch.cli.paths import Use
from lmsearch.cli.plugins import FORM
from lmsearch.errors import InputError
from lmsearch.lm.files.binary import names_binary
from lmsearch.lm.rest import RestKind
from lmsearch.lm.stores.building import NOT_IN_ARPA, StoreKind
from lmsearch.trees.files import Dialect

DEVICES = "cpu, cuda or cuda:N (default: cuda if there is one)"


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a positive whole number, not {text!r}")
    return int(text)


def positive_or_none(text: str) -> int | None:
    return None if text.lower() == "none" else positive(text)


def add_input(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input",
        type=Use.READ,
        nargs="?",
        default="-",
        help="one sentence a line (default: standard input)",
    )


def count_input(path: str) -> int | None:
    """The input's lines, if it is a file that can be read twice."""
    if path == "-" or not os.path.isfile(path):
        return None
    with read_lines(path) as lines:
        return sum(map(len, lines.batches()))


def add_model(parser: argparse.ArgumentParser) -> None:
    kinds = f"an ARPA file, an .lms file, a KenLM binary, or a backend as {FORM}"
    parser.add_argument("--lm", type=Use.MODEL, required=True, metavar="MODEL", help=kinds)


def add_rest_kind(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rest", choices=get_args(RestKind), help="the kind of rest costs")


def add_lower_models(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--lower",
        type=Use.LOAD,
        nargs="+",
        default=(),
        metavar="ARPA",
        help="a model for each lower order, from 1 up; implies --rest lower",
    )


def add_store(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--store", choices=get_args(StoreKind), help="probing is faster, and the trie smaller")
    add("--quantize", type=positive, metavar="BITS", help="round values; implies --store trie")
    add_rest_kind(parser)


def store_options(options: argparse.Namespace, output: str) -> dict[str, Any]:
    chosen = {name: getattr(options, name) for name in ("store", "quantize", "rest")}
    if not names_binary(output) and any(chosen.values()):
        raise InputError(NOT_IN_ARPA)
    return chosen


def add_dialect(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--dialect",
        choices=get_args(Dialect),
        default="penn",
        help="historical is for treebanks with word-lemma leaves and ID nodes",
    )


def add_device(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--device", help=DEVICES)
    add("--threads", type=positive, metavar="N", help="default: one for each core")
    add(
        "--mixed-precision",
        action=argparse.BooleanOptionalAction,
        help="compute partly in bfloat16 (default: on a GPU only)",
    )


def use_threads(threads: int | None) -> None:
    if threads is not None:
        import_extra("torch", "parser").set_num_threads(threads)


def add_temp_dir(parser: argparse.ArgumentParser) -> None:
    text = "for temporary files (default: the system's)"
    parser.add_argument("--temp-dir", type=Use.SPILL, metavar="DIR", help=text)
