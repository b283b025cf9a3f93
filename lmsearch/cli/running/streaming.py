"""Lines in and records out, in order: here, or on a cluster."""

import argparse
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from lmsearch._fast.core import Lines
from lmsearch._util.files import is_at_hand, read_lines
from lmsearch.cli.options import count_input
from lmsearch.cli.paths import for_workers
from lmsearch.cli.running.cluster import map_on_cluster
from lmsearch.cli.running.console import emit, progress, warn_once
from lmsearch.cli.running.work import Load, Output
from lmsearch.errors import Error


class LineBatch(NamedTuple):
    path: str
    first_line: int
    lines: list[str]

    def placed(self) -> Iterator[tuple[str, str]]:
        """Each line, after its place for a message."""
        for number, line in enumerate(self.lines, self.first_line):
            yield f"{self.path}, line {number}", line


def add_scheduler(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="spread the work over this Dask scheduler's workers"
    )


def stream_batches(
    load: Load, options: argparse.Namespace, lines_per_task: int, lines_at_once: int = 0
) -> Iterator[Output]:
    """Writes the output for each batch of the input. Here, a file gives `lines_at_once` or more."""
    sizes = (lines_per_task, lines_per_task) if options.scheduler else (lines_at_once, None)
    outputs = run_tasks(load, options, _batches(options.input, *sizes))
    with progress("sentences", lambda: count_input(options.input)) as advance:
        for output in outputs:
            write(output)
            advance(output.text.count("\n"))
            yield output


def run_tasks(load: Load, options: argparse.Namespace, tasks: Iterable[Any]) -> Iterator[Output]:
    if options.scheduler is None:
        return map(load(options), tasks)
    return map_on_cluster(load, for_workers(options), tasks)


def write(output: Output) -> None:
    for warning in output.warnings:
        warn_once(warning)
    emit(output.text)
    if output.failure:
        raise output.failure


def _batches(path: str, wanted: int, most: int | None = None) -> Iterator[LineBatch]:
    """Batches of `wanted` lines or more, if no waiting is needed: a pipe gives what it has."""
    with read_lines(path) as lines:
        for first, ready in _gathered(lines, wanted if is_at_hand(path) else 0):
            size = most or len(ready) or 1
            for start in range(0, len(ready), size):
                yield LineBatch(lines.path, first + start, ready[start : start + size])


def _gathered(lines: Lines, wanted: int) -> Iterator[tuple[int, list[str]]]:
    """Each list with the number of its first line. An error comes after every line before it."""
    first, gathered = 1, list[str]()
    try:
        for ready in lines.batches():
            gathered += ready
            if len(gathered) >= wanted:
                yield first, gathered
                first, gathered = first + len(gathered), []
    except Error:
        yield first, gathered
        raise
    yield first, gathered
