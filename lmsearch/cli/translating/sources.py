"""What a command translates: sentences with their trees, lattices, or saved forests."""

import argparse
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, cast

from lmsearch._util.files import is_at_hand, name_of, read_lines
from lmsearch._util.folders import claimed
from lmsearch._util.tokens import first_words
from lmsearch.automata.target import Target
from lmsearch.cli.options import count_input
from lmsearch.cli.paths import Use
from lmsearch.cli.translating.targets import read_record
from lmsearch.errors import FormatError, InputError, LimitError
from lmsearch.forest.conventions import ConventionsName
from lmsearch.forest.forest import Forest
from lmsearch.lattices.lattice import Lattice, read_lattices, symbols_of
from lmsearch.scfg.markup import fields_of, quoting_nothing, segment_files, segment_of
from lmsearch.translating.translator import Translator, frontend_in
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
    grammars: tuple[Path, ...] = ()
    is_next_ready: bool = False  # The next job's line needs no waiting for.
    target: Target = field(default_factory=Target)

    @property
    def is_blank(self) -> bool:
        return isinstance(self.source, str) and not first_words(self.source, 1)


@contextmanager
def placed(job: Job) -> Iterator[None]:
    """Puts the job's place in an error about its text."""
    try:
        yield
    except (LimitError, FormatError):  # The first gets its place later, and the second has one.
        raise
    except InputError as error:
        raise InputError(f"{job.place}: {error}") from None


def jobs_of(options: argparse.Namespace) -> Iterator[Job]:
    """Reads the input only as the jobs are asked for."""
    if options.forests:
        files = enumerate(forest_files(options.forests))
        return (Job(str(number), str(path), path.absolute()) for number, path in files)
    if options.lattices:
        return _lattice_jobs(options, _format_of(options))
    jobs = _sentence_jobs(options.input)
    if getattr(options, "json_input", False):
        jobs = map(_from_json, jobs)
    if options.config:
        jobs = map(_with_id, jobs)
    elif options.sentence_grammars:
        jobs = (_marked_up(job, options.grammar_folder) for job in jobs)
    return _with_trees(jobs, options.trees, bool(options.config)) if options.trees else jobs


def forest_of(job: Job, translator: Translator) -> Forest:
    if isinstance(job.source, Path):
        return Forest.load(job.source)
    with placed(job):
        if job.grammars:
            with quoting_nothing():
                translator = translator.replace(grammar=translator.grammar.with_rules(job.grammars))
        return translator.parse(job.source, tree=job.tree)


def empty_forest(translator: Translator) -> Forest:
    """What stands for a sentence that is past a limit."""
    forest = Forest(conventions=frontend_in(translator).format)
    forest.add([])
    forest.source = ""
    return forest


def add_references(add: Any, *, required: bool = False) -> None:
    text = "a translation of each input: one file or several, or columns between tabs"
    add("--references", type=Use.READ, nargs="+", required=required, metavar="FILE", help=text)


def references_of(options: argparse.Namespace, jobs: list[Job]) -> list[list[str]]:
    """A blank line of the input needs none."""
    from lmsearch.training.references import read_references  # `decode` has no need of it.

    source = name_of(options.input or "the input")
    return read_references(options.references, source, [not job.is_blank for job in jobs])


def as_printed(references: list[list[str]], translator: Translator) -> list[list[str]]:
    return [list(map(frontend_in(translator).printed, some)) for some in references]


def count_jobs(options: argparse.Namespace) -> int | None:
    if options.forests:
        return len(forest_files(options.forests))
    return None if options.lattices else count_input(options.input)


def _sentence_jobs(path: str) -> Iterator[Job]:
    with read_lines(path) as lines:
        is_file = is_at_hand(path)
        for ready in lines.batches():
            for number, line in enumerate(ready, lines.number - len(ready)):
                place = f"{lines.path}, line {number + 1}"
                is_next_ready = is_file or number + 1 < lines.number
                yield Job(str(number), place, line, is_next_ready=is_next_ready)


def _from_json(job: Job) -> Job:
    try:
        text, target = read_record(str(job.source))
    except InputError as error:
        raise InputError(f"{job.place}: {error}") from None
    return replace(job, source=text, target=target)


def _with_id(job: Job) -> Job:
    """A configuration reads the rest of the mark-up itself."""
    with placed(job):
        return replace(job, number=segment_of(str(job.source)).id or job.number)


def _marked_up(job: Job, folders: list[str] | None) -> Job:
    with placed(job):
        segment = segment_of(str(job.source))
        grammars = tuple(segment_files(segment, Path.cwd(), folders))
    text = fields_of(segment.text)[0]
    return replace(job, number=segment.id or job.number, source=text, grammars=grammars)


def _with_trees(jobs: Iterator[Job], path: str, has_markup: bool) -> Iterator[Job]:
    pruned = ((line, without_empty_elements(tree)) for line, tree in numbered_trees(path))
    trees = ((line, tree) for line, tree in pruned if tree)
    for job in jobs:
        text = fields_of(segment_of(str(job.source)).text)[0] if has_markup else str(job.source)
        has_words = bool(first_words(text, 1))
        line, tree = next(trees, (None, None)) if has_words else (None, None)
        if has_words and tree is None:
            raise FormatError(name_of(path), None, f"the trees end before {job.place}")
        words = first_words(text, len(tree.words) + 1) if tree else ()
        if tree and (difference := first_difference(tree.words, words, ("the tree", job.place))):
            raise FormatError(name_of(path), line, difference)
        yield replace(job, tree=tree)
    for line, _ in trees:
        raise FormatError(name_of(path), line, "the sentences end before this tree")


def _format_of(options: argparse.Namespace) -> ConventionsName:
    if not options.config:
        return cast(ConventionsName, options.format or "cdec")
    from lmsearch.configs.configuration import format_of_file

    return format_of_file(options.config)


def _lattice_jobs(options: argparse.Namespace, format: ConventionsName) -> Iterator[Job]:
    symbols = symbols_of(False if options.no_symbols else options.symbols)
    found = (
        placed
        for path in options.lattices
        for placed in read_lattices(path, options.lattice_format, symbols, format)
    )
    for number, (place, lattice) in enumerate(found):
        lattice = lattice or Lattice([], 0, 0)
        yield Job(lattice.key or str(number), place, lattice)


@contextmanager
def forest_folder(folder: str) -> Iterator[None]:
    """Refuses one with forests, which would be lost, or taken for those of this run."""
    with claimed(folder) as path:
        if any(_FOREST_NAME.fullmatch(file.name) for file in path.iterdir()):
            raise InputError(f"{folder} has forests already; remove them, or name another folder")
        yield


def forest_files(folder: str) -> list[Path]:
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
    return [path for _, path in files]
