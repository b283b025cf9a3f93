"""`lmsearch extract`."""

import argparse
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from itertools import chain, count
from pathlib import Path

from lmsearch._util.files import read_lines
from lmsearch._util.folders import claimed
from lmsearch._util.threads import map_ahead, thread_count, workers_for
from lmsearch.cli.bitexts import add_bitext, bitext_options
from lmsearch.cli.options import add_input, use_threads
from lmsearch.cli.paths import Use
from lmsearch.cli.running.console import emit, progress
from lmsearch.errors import InputError, LimitError
from lmsearch.scfg.grammar import words_to_translate
from lmsearch.training import Extractor
from lmsearch.training.system import load_parser
from lmsearch.trees.files import write_trees
from lmsearch.trees.tree import Tree

SUMMARY = "Extract from a bitext the rules that some sentences need, in cdec's format."
EXAMPLE = "lmsearch extract --source train.en --target train.de -o test.rules.gz test.en"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input(parser)
    add = parser.add_mutually_exclusive_group().add_argument
    add(
        "-o",
        "--output",
        type=Use.WRITE,
        default="-",
        help="one file of rules (default: standard output)",
    )
    add(
        "--sentence-grammars",
        type=Use.FILL,
        metavar="DIR",
        help="write a file for each sentence, and print the input with mark-up that names them",
    )
    parser.add_argument(
        "--save-trees", type=Use.WRITE, metavar="FILE", help="with --parser, for decode's --trees"
    )
    add_bitext(parser)


def run(options: argparse.Namespace) -> None:
    with (
        claimed(options.sentence_grammars) if options.sentence_grammars else nullcontext() as folder
    ):
        _extract(options, folder)


def _extract(options: argparse.Namespace, folder: Path | None) -> None:
    chosen, sentences = bitext_options(options), _read_sentences(options.input)
    use_threads(options.parser and options.threads)
    parser = load_parser(options.parser, options.device) if options.parser else None
    extractor = Extractor(options.source, options.target, parser=parser, **chosen)
    trees = extractor.source_trees(sentences) if parser else [None] * len(sentences)
    if options.save_trees:
        write_trees(options.save_trees, filter(None, trees))
    if folder is None:
        extractor.save_rules(options.output, sentences, trees=trees, threads=options.threads)
        return
    save = partial(_save_one, extractor, _unused_names(folder))
    jobs = zip(range(len(sentences)), sentences, trees, strict=True)
    with progress("sentences", lambda: len(sentences)) as advance:
        for line in map_ahead(save, jobs, workers_for(thread_count(options.threads))):
            emit(line)
            advance(1)


def complete(options: argparse.Namespace) -> None:
    if not options.parser and (options.save_trees or options.device):
        raise InputError("--save-trees and --device need --parser")
    if set(options.sentence_grammars or "") & set('">\n'):
        raise InputError('mark-up cannot name a folder whose name holds ", > or a line break')


def _read_sentences(path: str) -> list[str]:
    with read_lines(path) as lines:
        try:
            return [" ".join(words_to_translate(line)) for line in lines]
        except LimitError as error:
            raise lines.error(str(error)) from None


def _unused_names(folder: Path) -> Callable[[int], Path]:
    """`0.rules` and so on, or `0.2.rules` for a second run, whose output names those."""
    taken = {path.name.partition(".")[2] for path in folder.iterdir()}
    suffix = next(s for s in chain(["rules"], map("{}.rules".format, count(2))) if s not in taken)
    return lambda number: folder / f"{number}.{suffix}"


def _save_one(
    extractor: Extractor, path_of: Callable[[int], Path], job: tuple[int, str, Tree | None]
) -> str:
    number, sentence, tree = job
    path = path_of(number)
    extractor.save_rules(path, [sentence], trees=[tree], threads=1)
    return f'<seg id="{number}" grammar="{path}"> {sentence} </seg>\n'
