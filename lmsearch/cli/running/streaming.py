"""Lines in and records out, in order: here, or on a cluster."""

import argparse
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from lmsearch._util.files import read_lines
from lmsearch.cli.options import count_input
from lmsearch.cli.paths import for_workers
from lmsearch.cli.running.cluster import map_on_cluster
from lmsearch.cli.running.console import emit, progress, warn_once
from lmsearch.cli.running.work import Load, Output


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
    load: Load, options: argparse.Namespace, lines_per_task: int
) -> Iterator[Output]:
    """Writes the output for each batch of the input."""
    batches = _batches(options.input, lines_per_task if options.scheduler else None)
    outputs = run_tasks(load, options, batches)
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


def _batches(path: str, most: int | None) -> Iterator[LineBatch]:
    with read_lines(path) as lines:
        for ready in lines.batches():
            first, size = lines.number - len(ready) + 1, most or len(ready)
            for start in range(0, len(ready), size):
                yield LineBatch(lines.path, first + start, ready[start : start + size])
