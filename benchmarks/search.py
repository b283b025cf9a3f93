"""Search time against search errors, beside `lazy` and cdec, each on one thread."""

import argparse
import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from bengali import bengali_rows
from measuring import parser_for, print_table, scratch, take_turns
from workloads import Captions, Measured, Parliament, Workload, add_data, kbest_scores

import lmsearch as ls
from lmsearch.comparison.plot import plot_curves

WORKLOADS = {
    "parliament": (Parliament, ""),
    "long": (Parliament, "long-"),
    "captions": (Captions, ""),
}
WIDE_BEAM = 6000  # Chosen on the parliament's dev set, for at most 2 errors.
SEARCHES = {
    "the default": (ls.Auto, (300, ls.Auto().beam, WIDE_BEAM)),
    "coarse-to-fine": (ls.CoarseToFine, (300, 1500)),
    "incremental": (ls.Incremental, (100, 300)),
    "cube pruning": (ls.CubePruning, (100, 300)),
}
LONG_RUN = 10  # Seconds. A longer run is not repeated.
HEADING = "Work", "Ours", "Beside", "Ratio"
PEERS = {  # The programs that each part needs.
    "curves": ["lazy", "kenlm"],
    "commands": ["cdec", "kenlm"],
    "cube": ["cdec", "kenlm"],
    "scaling": [],
    "bengali": ["cdec"],
}

Curves = dict[str, dict[int, Measured]]


def median_outcomes(
    rounds: int, contestants: dict[Any, Callable[[], Measured]]
) -> dict[Any, Measured]:
    runs = take_turns(rounds, contestants, lambda first: first.seconds >= LONG_RUN)
    return {
        key: replace(some[0], seconds=statistics.median(run.seconds for run in some))
        for key, some in runs.items()
    }


def measure_curves(work: Workload, options: argparse.Namespace) -> Curves:
    contestants = {("lazy", b): partial(work.lazy, options.lazy, b) for b in options.lazy_beams}
    for name in options.searches:
        make, beams = SEARCHES[name]
        contestants |= {(name, beam): partial(work.search, make(beam)) for beam in beams}
    curves: Curves = defaultdict(dict)
    for (name, beam), done in median_outcomes(options.rounds, contestants).items():
        curves[name][beam] = done
    return curves


def against(work: str, ours: Measured, peer: str, theirs: Measured) -> list[str]:
    return [work, str(ours), f"{peer}: {theirs}", f"{theirs.seconds / ours.seconds:.1f}"]


def at_equal_errors(work: str, ours: Measured, lazy: list[Measured]) -> list[str]:
    """The logarithm of lazy's time is interpolated between its beams, but never extrapolated."""
    errors, times = zip(*sorted((run.errors, math.log(run.seconds)) for run in lazy), strict=True)
    seconds = math.exp(np.interp(ours.errors, errors, times))
    bound = "over " if ours.errors < errors[0] else "under " if ours.errors > errors[-1] else ""
    return [
        work,
        str(ours),
        f"lazy: {bound}{seconds:.1f} s",
        f"{bound}{seconds / ours.seconds:.1f}",
    ]


def curve_rows(work: Workload, options: argparse.Namespace) -> Iterator[list[str]]:
    """Also prints the curves, and plots the parliament's."""
    curves = measure_curves(work, options)
    points = {name: [(r.seconds, r.errors) for r in runs.values()] for name, runs in curves.items()}
    if work.name == "Parliament":
        plot_curves(options.plot, {f"Search errors in {len(work.best)} sentences": points})
    print_table(
        [work.name, "Beam", "Search"],
        ([name, beam, done] for name, runs in curves.items() for beam, done in runs.items()),
    )
    for beam in ls.Auto().beam, WIDE_BEAM:
        title, ours = f"{work.name}, the default at beam {beam}", curves["the default"][beam]
        yield at_equal_errors(title, ours, list(curves["lazy"].values()))


def whole_command(work: Workload, *flags: object, **choices: Any) -> Measured:
    done = work.command(*flags, **choices)
    return work.outcome(done.seconds, kbest_scores(done.output))


def command_rows(work: Workload, options: argparse.Namespace) -> Iterator[list[str]]:
    whole = partial(whole_command, work, rules=work.plain_rules)
    contestants = {f"{rest} rest costs": partial(whole, rest=rest) for rest in ("plain", "lower")}
    wholes = median_outcomes(
        options.rounds, contestants | {"cdec": partial(work.cdec, options.cdec, 200, "plain")}
    )
    for name in contestants:
        yield against(f"{work.name}, {name}, whole command", wholes[name], "cdec", wholes["cdec"])


def cube_rows(work: Workload, cdec: Path) -> Iterator[list[str]]:
    ours = whole_command(work, "--search", "cube", "--beam", 1000)
    theirs = work.cdec(cdec, 1000, "lower")
    yield against(f"{work.name}, cube pruning at beam 1000, whole command", ours, "cdec", theirs)


def scaling_rows(work: Workload, rounds: int) -> Iterator[list[str]]:
    tenfold = work.folder / "tenfold"
    tenfold.write_text("\n".join(work.sentences * 10) + "\n", encoding="utf-8")
    threads = {n: partial(work.command, "--threads", n, input=tenfold) for n in (1, 2)}
    once, runs = work.command(), take_turns(rounds, threads)
    one, two = (sorted(some, key=lambda run: run.seconds)[rounds // 2] for some in runs.values())
    same = "the same" if one.output == two.output else "DIFFERENT"
    figures = f"{two.seconds:.1f} s, {same} output", f"one thread: {one.seconds:.1f} s"
    yield [f"{work.name} ten times over, two threads", *figures, f"{one.seconds / two.seconds:.2f}"]
    figures = f"{one.megabytes:.0f} MB", f"once: {once.megabytes:.0f} MB"
    yield [
        f"{work.name} ten times over, peak memory",
        *figures,
        f"{one.megabytes / once.megabytes:.2f}",
    ]
    peaks = [work.command("--search", name).megabytes for name in ("incremental", "cube")]
    yield [f"{work.name}, peak memory at beam 300", f"{max(peaks):.0f} MB", "", ""]


def main() -> None:
    parser = parser_for(__doc__)
    add_data(parser)
    parser.add_argument("--lazy", type=Path, help="lazy's decode program")
    parser.add_argument("--cdec", type=Path, help="the cdec program")
    parser.add_argument("--kenlm", type=Path, help="the folder of KenLM's programs")
    parser.add_argument("--only", nargs="+", choices=PEERS, default=PEERS)
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=WORKLOADS)
    parser.add_argument("--searches", nargs="+", choices=SEARCHES, default=SEARCHES)
    parser.add_argument("--lazy-beams", nargs="+", type=int, default=(300, 1000, 3000))
    parser.add_argument("--folder", type=Path, help="to keep the models, rules and graphs in")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--samt", type=int, default=100, help="how many sentences cdec gets of it")
    parser.add_argument("--plot", default="search.svg")
    options = parser.parse_args()
    needed = sorted({peer for part in options.only for peer in PEERS[part]})
    if missing := [f"--{peer}" for peer in needed if not getattr(options, peer)]:
        parser.error(f"these parts need {' and '.join(missing)}")
    with scratch() as temporary:
        for name in options.workloads if set(options.only) - {"bengali"} else ():
            kind, prefix = WORKLOADS[name]
            folder = (options.folder or temporary) / kind.__name__.lower()
            folder.mkdir(parents=True, exist_ok=True)
            work = kind(options.data, prefix + options.split, folder)
            if "kenlm" in needed:
                work.build_binaries(options.kenlm / "build_binary")
            parts = {  # Generators, so only the chosen ones run.
                "curves": curve_rows(work, options),
                "commands": command_rows(work, options),
                "cube": cube_rows(work, options.cdec),
                "scaling": scaling_rows(work, options.rounds),
            }
            print_table(HEADING, [row for p in options.only if p in parts for row in parts[p]])
        if "bengali" in options.only:
            rows = bengali_rows(options.data, options.cdec, options.samt, temporary, options.rounds)
            print_table(HEADING, list(rows))


if __name__ == "__main__":
    main()
