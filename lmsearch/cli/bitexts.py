"""The flags that name a bitext, and the rules to take from it."""

import argparse
from dataclasses import replace
from typing import Any

from lmsearch.cli.options import DEVICES, positive
from lmsearch.cli.paths import Use
from lmsearch.training.bitexts import DEFAULT_MAX_LENGTH
from lmsearch.training.limits import usual_limits

LIMIT_HELP = {
    "max_span": "the most words that a rule covers",
    "max_symbols": "the most words and gaps in a source side",
    "max_gaps": "the most gaps",
    "samples": "the most occurrences of a source side to look at",
}


def add_sides(add: Any) -> None:
    add(
        "--source",
        type=Use.READ,
        required=True,
        metavar="FILE",
        help="one tokenised sentence a line",
    )
    add(
        "--target",
        type=Use.READ,
        metavar="FILE",
        help="their translations (default: after ||| or a tab on each line of --source)",
    )


def add_bitext(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the bitext").add_argument
    add_sides(add)
    add(
        "--alignments",
        type=Use.READ,
        metavar="FILE",
        help="a line of links, 0-0 1-2, for each (default: eflomal's)",
    )
    add(
        "--max-length",
        type=positive,
        default=DEFAULT_MAX_LENGTH,
        metavar="N",
        help="skip pairs with more words in a side (default: %(default)s)",
    )
    add = parser.add_argument_group("the rules").add_argument
    add(
        "--parser",
        type=Use.READ,
        metavar="MODEL",
        help="a parser of the source, for tree-to-string rules",
    )
    add("--device", help=f"for the parser: {DEVICES}")
    for name, meaning in LIMIT_HELP.items():
        plain, for_trees = (getattr(usual_limits(has_trees), name) for has_trees in (False, True))
        usual = plain if plain == for_trees else f"{plain}, or {for_trees} with --parser"
        add(
            f"--{name.replace('_', '-')}",
            type=int,
            metavar="N",
            help=f"{meaning} (default: {usual})",
        )
    text = "default: one for each core, up to 8"
    parser.add_argument("--threads", type=positive, metavar="N", help=text)


def bitext_options(options: argparse.Namespace) -> dict[str, Any]:
    given = {name: value for name in LIMIT_HELP if (value := getattr(options, name)) is not None}
    limits = replace(usual_limits(bool(options.parser)), **given)
    return {"alignments": options.alignments, "limits": limits, "max_length": options.max_length}
