"""What the benchmarks share: running programs, timing in turns, and printing tables."""

import argparse
import csv
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import TypeVar

from xopen import xopen

Name = TypeVar("Name")
Figure = TypeVar("Figure")

LMSEARCH = (sys.executable, "-m", "lmsearch")
# A child's peak memory starts from its parent's size, so a small process stands between.
MEASURE = """
import os, subprocess, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)
print(f"\\n{time.perf_counter() - started} {usage.ru_maxrss}", file=sys.stderr)
sys.exit(status != 0)
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: str
    log: str


def run(*command: object, stdin: Path = Path("/dev/null")) -> Run:
    with stdin.open("rb") as source:
        done = subprocess.run(
            [sys.executable, "-S", "-c", MEASURE, *map(str, command)],
            stdin=source,
            capture_output=True,
            encoding="utf-8",
        )
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stderr[-2000:]}")
    seconds, kilobytes = map(float, done.stderr.split()[-2:])
    return Run(seconds, kilobytes / 1024, done.stdout, done.stderr)


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def take_turns(
    rounds: int,
    contestants: Mapping[Name, Callable[[], Figure]],
    once_is_enough: Callable[[Figure], bool] = lambda _: False,
) -> dict[Name, list[Figure]]:
    """Each one's figures. They take turns, so that a busy spell on the machine slows them all."""
    figures: dict[Name, list[Figure]] = {name: [] for name in contestants}
    for _, (name, measure) in product(range(rounds), contestants.items()):
        if not (figures[name] and once_is_enough(figures[name][0])):
            figures[name].append(measure())
    return figures


def medians(rounds: int, contestants: Mapping[Name, Callable[[], float]]) -> dict[Name, float]:
    return {name: statistics.median(some) for name, some in take_turns(rounds, contestants).items()}


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--rounds", type=int, default=3, help="times are the median of this many")
    return parser


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def lines_of(path: Path) -> list[str]:
    with xopen(path, encoding="utf-8", newline="\n") as file:
        return [line.removesuffix("\n") for line in file]


def best_scores(path: Path) -> list[float]:
    rows = csv.DictReader(lines_of(path), delimiter="\t", quoting=csv.QUOTE_NONE)
    return [float(row["score"]) for row in rows]


def print_table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n| {' | '.join(heading)} |\n{'|---' * len(heading)}|")
    for row in rows:
        cells = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
