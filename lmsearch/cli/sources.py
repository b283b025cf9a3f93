"""Where a command's forests come from: a grammar and sentences, or a folder of files."""

import argparse
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from lmsearch.cli.console import report
from lmsearch.cli.options import add_input, count_input, positive_or_none
from lmsearch.errors import InputError
from lmsearch.files import read_lines
from lmsearch.forest.forest import Forest
from lmsearch.forest.weights import Weights
from lmsearch.scfg.grammar import DEFAULT_MAX_SPAN, Grammar

_FOREST_NAME = re.compile(r"([0-9]+)(\..*)?")


@dataclass(frozen=True)
class Job:
    number: int  # The id in k-best lines.
    place: str  # For messages.
    make_forest: Callable[[], Forest]


def add_source(parser: argparse.ArgumentParser) -> None:
    add_input(parser)
    parser.add_argument("--weights", required=True, help="a file of 'name value' lines")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--grammar", help="rules in cdec's format")
    source.add_argument("--forests", metavar="DIR", help="a folder of forest files named 0, 1, ...")
    add = parser.add_argument_group("with --grammar").add_argument
    add(
        "--max-span",
        type=positive_or_none,
        default=DEFAULT_MAX_SPAN,
        metavar="N",
        help="the most words that a rule covers, or 'none' (default: %(default)s)",
    )
    add("--goal", default="S", metavar="LABEL", help="a sentence's label (default: %(default)s)")
    add(
        "--default-label",
        default="X",
        metavar="LABEL",
        help="what glue joins and pass-through makes (default: %(default)s)",
    )
    add("--no-glue", action="store_true", help="add no glue rules")
    add("--no-pass-through", action="store_true", help="add no rules that copy a word")


def weights_of(options: argparse.Namespace) -> Weights:
    weights = Weights.load(options.weights)
    if "LanguageModel" not in weights:
        report("warning", f"{options.weights} has no LanguageModel weight, so the model is ignored")
    return weights


def jobs_of(options: argparse.Namespace) -> Iterator[Job]:
    """Loads the grammar at once, and reads the input only as the jobs are asked for."""
    if options.forests is not None:
        if options.input != "-":
            raise InputError(
                f"--forests takes the place of sentences, so {options.input} is unused"
            )
        files = _forest_files(options.forests)
        return (Job(number, str(path), partial(Forest.load, path)) for number, path in files)
    grammar = Grammar.load(
        options.grammar,
        goal=options.goal,
        default_label=options.default_label,
        glue=not options.no_glue,
        pass_through=not options.no_pass_through,
    )
    return _sentence_jobs(options.input, grammar, options.max_span)


def count_jobs(options: argparse.Namespace) -> int | None:
    if options.forests is not None:
        return len(_forest_files(options.forests))
    return count_input(options.input)


def _sentence_jobs(path: str, grammar: Grammar, max_span: int | None) -> Iterator[Job]:
    with read_lines(path) as lines:
        for number, line in enumerate(lines):
            place = f"{lines.path}, line {lines.number}"
            yield Job(number, place, partial(grammar.parse, line, max_span))


def _forest_files(folder: str) -> list[tuple[int, Path]]:
    """Refuses a gap or a repeat, either of which would shift the output against the input."""
    names = ((_FOREST_NAME.fullmatch(path.name), path) for path in Path(folder).iterdir())
    files = sorted((int(match[1]), path) for match, path in names if match)
    if not files:
        raise InputError(f"{folder} has no forest files; they are named 0, 1, 2 and so on")
    for expected, (number, path) in enumerate(files):
        if number < expected:
            raise InputError(f"{path} and {files[expected - 1][1]} are both forest {number}")
        if number > expected:
            raise InputError(f"{folder} has forest {number} but no forest {expected}")
    return files
