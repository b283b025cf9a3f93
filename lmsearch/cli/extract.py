"""`lmsearch extract`."""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from lmsearch._util.files import read_lines
from lmsearch._util.threads import map_ahead, thread_count, workers_for
from lmsearch.cli.console import emit, progress
from lmsearch.cli.options import DEVICES, add_input, positive, use_threads
from lmsearch.errors import InputError, LimitError
from lmsearch.scfg.grammar import words_to_translate
from lmsearch.training import Extractor
from lmsearch.training.limits import usual_limits
from lmsearch.training.bitexts import DEFAULT_MAX_LENGTH
from lmsearch.training.system import load_parser
from lmsearch.trees.files import write_trees
from lmsearch.trees.tree import Tree

SUMMARY = "Extract from a bitext the rules that some sentences need, in cdec's format."
EXAMPLE = "lmsearch extract --source train.en --target train.de -o test.rules.gz test.en"

LIMIT_HELP = {
    "max_span": "the most words that a rule covers",
    "max_symbols": "the most words and gaps in a source side",
    "max_gaps": "the most gaps",
    "samples": "the most occurrences of a source side to look at",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input(parser)
    add = parser.add_mutually_exclusive_group().add_argument
    add("-o", "--output", default="-", help="one file of rules (default: standard output)")
    add(
        "--sentence-grammars",
        metavar="DIR",
        help="write a file for each sentence, and print the input with mark-up that names them",
    )
    parser.add_argument("--save-trees", metavar="FILE", help="with --parser, for decode's --trees")
    add_bitext(parser)


def add_bitext(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the bitext").add_argument
    add("--source", required=True, metavar="FILE", help="one tokenised sentence a line")
    add("--target", required=True, metavar="FILE", help="their translations")
    add(
        "--alignments",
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
    add("--parser", metavar="MODEL", help="a parser of the source, for tree-to-string rules")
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


def run(options: argparse.Namespace) -> None:
    _check(options)
    chosen, sentences = bitext_options(options), _read_sentences(options.input)
    use_threads(options.parser and options.threads)
    parser = load_parser(options.parser, options.device) if options.parser else None
    extractor = Extractor(options.source, options.target, parser=parser, **chosen)
    trees = extractor.source_trees(sentences) if parser else [None] * len(sentences)
    if options.save_trees:
        write_trees(options.save_trees, filter(None, trees))
    if options.sentence_grammars is None:
        extractor.save_rules(options.output, sentences, trees=trees, threads=options.threads)
        return
    Path(options.sentence_grammars).mkdir(parents=True, exist_ok=True)
    save = partial(_save_one, extractor, options.sentence_grammars)
    jobs = zip(range(len(sentences)), sentences, trees, strict=True)
    with progress("sentences", lambda: len(sentences)) as advance:
        for line in map_ahead(save, jobs, workers_for(thread_count(options.threads))):
            emit(line)
            advance(1)


def _check(options: argparse.Namespace) -> None:
    if options.parser and not options.save_trees:
        raise InputError("tree-to-string rules match binarised trees, so give --save-trees too")
    if not options.parser and (options.save_trees or options.device):
        raise InputError("--save-trees and --device need --parser")
    if options.input == "-" and "-" in (options.source, options.target, options.alignments):
        raise InputError("only one of the files can be standard input")
    if set(options.sentence_grammars or "") & set('">\n'):
        raise InputError('mark-up cannot name a folder whose name holds ", > or a line break')


def _read_sentences(path: str) -> list[str]:
    with read_lines(path) as lines:
        try:
            return [" ".join(words_to_translate(line)) for line in lines]
        except LimitError as error:
            raise lines.error(str(error)) from None


def _save_one(extractor: Extractor, folder: str, job: tuple[int, str, Tree | None]) -> str:
    number, sentence, tree = job
    path = Path(folder, f"{number}.rules")
    extractor.save_rules(path, [sentence], trees=[tree], threads=1)
    return f'<seg id="{number}" grammar="{path}"> {sentence} </seg>\n'
