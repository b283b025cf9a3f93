"""The flags that name a translator and its input, and those of them that contradict each other."""

import argparse
import os
from typing import Any, get_args

from lmsearch.cli.options import DEVICES, add_lower_models, positive_or_none
from lmsearch.cli.paths import Use
from lmsearch.cli.plugins import FORM, is_plugin
from lmsearch.cli.translating.models import add_models
from lmsearch.errors import InputError
from lmsearch.forest.conventions import ConventionsName
from lmsearch.lattices.lattice import LatticeFormat
from lmsearch.scfg.parsing import Constraint

RULE_FLAGS = ("grammar", "glue", "no_glue", "goal", "default_label", "no_pass_through")
SENTENCE_FLAGS = ("input", "trees", "parser", "constraint", "sentence_grammars", "json_input")
LATTICE_FLAGS = ("lattice_format", "symbols", "no_symbols")

# For each flag: why some others cannot go with it, and those.
EXCLUSIONS = {
    "system": ("has its own rules", ("config", *RULE_FLAGS, "sentence_grammars", "lattices")),
    "config": ("has its own rules", (*RULE_FLAGS, "sentence_grammars")),
    "forests": (
        "takes the place of sentences",
        (*SENTENCE_FLAGS, *RULE_FLAGS, "lattices", "max_span"),
    ),
    "lattices": ("takes the place of sentences", (*SENTENCE_FLAGS, "glossary")),
    "trees": ("gives the trees", ("parser",)),
    "no_glue": ("leaves out all glue", ("glue",)),
    "no_symbols": ("takes ids for words", ("symbols",)),
}
# For each flag, those of which it needs one.
NEEDS = {
    **dict.fromkeys(LATTICE_FLAGS, ("lattices",)),
    "grammar_folder": ("sentence_grammars", "config"),
}


def add_translator(parser: argparse.ArgumentParser) -> None:
    """Each is None or False unless it is given, so that a given one can win."""
    add = parser.add_argument
    add("input", type=Use.READ, nargs="?", help="one sentence a line (default: standard input)")
    add("--system", type=Use.LOAD, metavar="DIR", help="a system from `lmsearch train`")
    add("--config", type=Use.LOAD, metavar="FILE", help="a moses.ini, joshua.config or cdec.ini")
    parser.set_defaults(folder=os.getcwd())  # Where paths in files start, on a cluster too.
    add_models(parser)
    add_lower_models(parser)
    add("--feature", action="append", default=[], metavar=FORM, help="a stateful feature")
    add("--weights", type=Use.LOAD, help="a file of 'name value' lines")
    _add_grammar(parser.add_argument_group("the grammar").add_argument)
    _add_input(parser.add_argument_group("other input").add_argument)


def check_flags(options: argparse.Namespace) -> None:
    """It also makes standard input the input, if there is no other."""
    given = {name for name, value in vars(options).items() if value not in (None, False, [], ())}
    given |= {"max_span"} & vars(options).keys()
    for name, (reason, others) in EXCLUSIONS.items():
        for other in (other for other in others if given >= {name, other}):
            shown = options.input if other == "input" else _flag(other)
            raise InputError(f"{_flag(name)} {reason}, so {shown} is unused")
    for name, others in NEEDS.items():
        if name in given and given.isdisjoint(others):
            raise InputError(f"{_flag(name)} needs {' or '.join(map(_flag, others))}")
    if given.isdisjoint(
        {"system", "config", "grammar", "sentence_grammars", "forests", "lattices"}
    ):
        raise InputError(
            "give --system, --config, --grammar, --sentence-grammars, --forests or --lattices"
        )
    if given & {"rest", "lower"} and (not options.lm or is_plugin(options.lm[0].source)):
        raise InputError("--rest and --lower are for the first --lm, which must be a file")
    if options.input is None and not options.forests and not options.lattices:
        options.input = "-"


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _add_grammar(add: Any) -> None:
    add(
        "--grammar",
        type=Use.LOAD,
        action="append",
        metavar="FILE",
        help="rules; it can be repeated",
    )
    add(
        "--format",
        choices=get_args(ConventionsName),
        help="whose files and conventions these are (default: cdec)",
    )
    add(
        "--max-span",
        type=positive_or_none,
        default=argparse.SUPPRESS,
        metavar="N",
        help="the most words that a rule covers, or 'none' (default: the rules' own, or else 10)",
    )
    add("--glue", type=Use.LOAD, metavar="FILE", help="glue rules, in place of the format's own")
    add("--no-glue", action="store_true", help="add no glue rules")
    add("--goal", metavar="LABEL", help="a sentence's label (default: the glue's)")
    add("--default-label", metavar="LABEL", help="the label of a word that is passed through")
    add("--no-pass-through", action="store_true", help="add no rules that copy a word")
    add(
        "--parser",
        type=Use.LOAD,
        metavar="MODEL",
        help="a parser, to make each sentence's source tree",
    )
    add("--device", help=f"for a parser or a neural model: {DEVICES}")
    add("--constraint", choices=get_args(Constraint), help="how trees steer rules (default: hard)")


def _add_input(add: Any) -> None:
    add(
        "--forests",
        type=Use.READ,
        metavar="DIR",
        help="search a folder of forest files named 0, 1, ...",
    )
    add(
        "--lattices",
        type=Use.READ,
        nargs="+",
        metavar="FILE",
        help="PLF, SLF, OpenFst, k2 or Kaldi text",
    )
    add("--lattice-format", choices=get_args(LatticeFormat), help="default: told by content")
    add(
        "--symbols",
        type=Use.READ,
        metavar="FILE",
        help="the words of lattices whose labels are ids",
    )
    add("--no-symbols", action="store_true", help="such labels are the words")
    add(
        "--trees",
        type=Use.READ,
        metavar="FILE",
        help="a source tree for each sentence that has words",
    )
    add(
        "--sentence-grammars",
        action="store_true",
        help='obey <seg id="7" grammar="FILE"> mark-up in the input',
    )
    add(
        "--grammar-folder",
        type=Use.LOAD,
        action="append",
        metavar="DIR",
        help="where such a FILE must lie (default: anywhere, or with --config in its folder)",
    )
