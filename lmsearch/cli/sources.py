"""What a command translates: sentences with their trees, lattices, or saved forests."""

import argparse
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import filterfalse
from pathlib import Path
from typing import get_args

from lmsearch._util.files import name_of, read_lines
from lmsearch._util.tokens import first_words
from lmsearch.cli.options import add_input, count_input
from lmsearch.errors import FormatError, InputError, LimitError
from lmsearch.lattices.fst import read_symbols
from lmsearch.lattices.lattice import Lattice, LatticeFormat, read_lattices
from lmsearch.scfg.markup import fields_of, segment_of
from lmsearch.trees.files import numbered_trees
from lmsearch.trees.simplifying import without_empty_elements
from lmsearch.trees.tree import Tree, first_difference

_FOREST_NAME = re.compile(r"([0-9]+)(\..*)?")


@dataclass(frozen=True)
class Job:
    number: str  # The id in k-best lines.
    place: str  # For messages.
    source: str | Lattice | Path
    tree: Tree | None = None
    grammars: tuple[str, ...] = ()
    is_next_ready: bool = False  # The next job's line has arrived too.


@contextmanager
def placed(job: Job) -> Iterator[None]:
    """Puts the job's place in an error about its text."""
    try:
        yield
    except LimitError:  # A command goes on, and says the place in its warning.
        raise
    except InputError as error:
        raise InputError(f"{job.place}: {error}") from None


def add_source(parser: argparse.ArgumentParser) -> None:
    add_input(parser)
    add = parser.add_argument_group("other input").add_argument
    add("--forests", metavar="DIR", help="search a folder of forest files named 0, 1, ...")
    add("--lattices", nargs="+", metavar="FILE", help="PLF, SLF, OpenFst or Kaldi text")
    add("--lattice-format", choices=get_args(LatticeFormat), help="default: told by content")
    add("--symbols", metavar="FILE", help="the symbol table of OpenFst lattices")
    add("--trees", metavar="FILE", help="a source tree for each sentence that has words")
    add(
        "--sentence-grammars",
        action="store_true",
        help='obey <seg id="7" grammar="FILE"> mark-up in the input',
    )


def jobs_of(options: argparse.Namespace) -> Iterator[Job]:
    """Checks the options at once, and reads the input only as the jobs are asked for."""
    given = {"forests": options.forests, "lattices": options.lattices}
    for name in filter(given.get, given):
        others = {options.input: options.input != "-", "--trees": options.trees}
        others |= {"--parser": options.parser, "--sentence-grammars": options.sentence_grammars}
        others |= (
            {"--grammar": options.grammar, "--lattices": options.lattices}
            if name == "forests"
            else {}
        )
        for other in filter(others.get, others):
            raise InputError(f"--{name} takes the place of sentences, so {other} is unused")
    if options.constraint and not (options.trees or options.parser or options.format == "moses"):
        raise InputError("--constraint needs source trees: give --trees or --parser")
    if options.forests:
        files = _forest_files(options.forests)
        return (Job(str(number), str(path), path.absolute()) for number, path in files)
    if options.lattices:
        return _lattice_jobs(options)
    if getattr(options, "config", None):
        return map(_with_id, _sentence_jobs(options.input))
    if not (options.grammar or options.sentence_grammars or getattr(options, "system", None)):
        raise InputError("give --grammar, --sentence-grammars, --forests or --lattices")
    if options.trees and (options.parser or options.trees == options.input):
        raise InputError("--trees needs a file of its own, and takes the place of --parser")
    jobs = _sentence_jobs(options.input)
    jobs = map(_marked_up, jobs) if options.sentence_grammars else jobs
    return _with_trees(jobs, options.trees) if options.trees else jobs


def count_jobs(options: argparse.Namespace) -> int | None:
    if options.forests:
        return len(_forest_files(options.forests))
    return None if options.lattices else count_input(options.input)


def _sentence_jobs(path: str) -> Iterator[Job]:
    with read_lines(path) as lines:
        for ready in lines.batches():
            for number, line in enumerate(ready, lines.number - len(ready)):
                place = f"{lines.path}, line {number + 1}"
                yield Job(str(number), place, line, is_next_ready=number + 1 < lines.number)


def _with_id(job: Job) -> Job:
    """A configuration reads the rest of the mark-up itself."""
    with placed(job):
        return replace(job, number=segment_of(str(job.source)).id or job.number)


def _marked_up(job: Job) -> Job:
    with placed(job):
        text, number, paths = segment_of(str(job.source))
        grammars = tuple(dict.fromkeys(str(Path(path).absolute()) for path in paths))
        for missing in filterfalse(os.path.exists, grammars):
            raise InputError(f"there is no grammar {missing:.300}")
    return replace(job, number=number or job.number, source=fields_of(text)[0], grammars=grammars)


def _with_trees(jobs: Iterator[Job], path: str) -> Iterator[Job]:
    pruned = ((line, without_empty_elements(tree)) for line, tree in numbered_trees(path))
    trees = ((line, tree) for line, tree in pruned if tree)
    for job in jobs:
        has_words = bool(first_words(str(job.source), 1))
        line, tree = next(trees, (None, None)) if has_words else (None, None)
        if has_words and tree is None:
            raise FormatError(name_of(path), None, f"the trees end before {job.place}")
        words = first_words(str(job.source), len(tree.words) + 1) if tree else ()
        if tree and (difference := first_difference(tree.words, words, ("the tree", job.place))):
            raise FormatError(name_of(path), line, difference)
        yield replace(job, tree=tree)
    for line, _ in trees:
        raise FormatError(name_of(path), line, "the sentences end before this tree")


def _lattice_jobs(options: argparse.Namespace) -> Iterator[Job]:
    symbols = read_symbols(options.symbols) if options.symbols else None
    found = (
        placed
        for path in options.lattices
        for placed in read_lattices(path, options.lattice_format, symbols, options.format)
    )
    for number, (place, lattice) in enumerate(found):
        lattice = lattice or Lattice([], 0, 0)
        yield Job(lattice.key or str(number), place, lattice)


def make_forest_folder(folder: str) -> None:
    """Refuses one with forests, which would be lost, or taken for those of this run."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    if any(_FOREST_NAME.fullmatch(path.name) for path in Path(folder).iterdir()):
        raise InputError(f"{folder} has forests already; remove them, or name another folder")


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
