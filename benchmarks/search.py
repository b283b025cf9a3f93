"""Search time against search errors, beside `lazy` and cdec, each on one thread."""

import argparse
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from bengali import bengali_rows
from measuring import parser_for, print_table, scratch, take_turns
from workloads import Captions, Outcome, add_data, count_errors, kbest_scores

import lmsearch as ls
from lmsearch.comparison.plot import plot_curves

# Chosen on the dev set, for at most 10 errors (the default) and at most 2.
TEN_ERRORS, TWO_ERRORS = ls.LeftToRight().beam, 5000
SEARCHES = {
    "left-to-right": (ls.LeftToRight, (100, 300, 1000, TEN_ERRORS, 2000, 3000, TWO_ERRORS)),
    "coarse-to-fine": (ls.CoarseToFine, (100, 300, 1000, 1500, 4500)),
    "incremental": (ls.Incremental, (100, 300, 1000)),
    "cube pruning": (ls.CubePruning, (100, 300, 1000)),
}
LAZY_BEAMS = (100, 300, 3000)
LONG_RUN = 45  # Seconds. A longer run is not repeated.
PEERS = {  # The programs that each part needs.
    "curves": ["lazy", "kenlm"],
    "commands": ["cdec", "kenlm"],
    "cube": ["cdec", "kenlm"],
    "scaling": [],
    "bengali": ["cdec"],
}

Curves = dict[str, dict[int, Outcome]]


def median_outcomes(
    rounds: int, contestants: dict[Any, Callable[[], Outcome]]
) -> dict[Any, Outcome]:
    runs = take_turns(rounds, contestants, lambda first: first.seconds >= LONG_RUN)
    return {
        key: Outcome(statistics.median(run.seconds for run in some), some[0].errors)
        for key, some in runs.items()
    }


def measure_curves(work: Captions, options: argparse.Namespace) -> Curves:
    contestants = {("lazy", b): partial(work.lazy, options.lazy, b) for b in (1, *LAZY_BEAMS)}
    for name, (make, beams) in SEARCHES.items():
        contestants |= {(name, beam): partial(work.search, make(beam)) for beam in beams}
    outcomes, curves = median_outcomes(options.rounds, contestants), defaultdict(dict)
    reading = outcomes.pop(("lazy", 1)).seconds
    for (name, beam), done in outcomes.items():
        curves[name][beam] = Outcome(done.seconds - reading * (name == "lazy"), done.errors)
    return curves


def against(work: str, ours: Outcome, peer: str, theirs: Outcome) -> list[str]:
    figures = [f"{run.seconds:.2f} s, {run.errors} errors" for run in (ours, theirs)]
    return [work, figures[0], f"{peer}: {figures[1]}", f"{theirs.seconds / ours.seconds:.1f}"]


def curve_rows(work: Captions, options: argparse.Namespace) -> Iterator[list[str]]:
    """Also prints the curves, and plots them."""
    work.save_graphs()
    curves = measure_curves(work, options)
    points = {name: [(r.seconds, r.errors) for r in runs.values()] for name, runs in curves.items()}
    plot_curves(options.plot, {"Search errors in 200 sentences": points})
    print_table(
        ["Search", "Beam", "Seconds", "Errors"],
        ([name, b, r.seconds, r.errors] for name, runs in curves.items() for b, r in runs.items()),
    )
    lazy = curves["lazy"]
    for name, beam, their_beam in [
        ("incremental", 300, 300),
        ("left-to-right", TEN_ERRORS, 300),
        ("left-to-right", TWO_ERRORS, 3000),
    ]:
        title = f"Captions, {name} at beam {beam}, search"
        yield against(title, curves[name][beam], f"lazy at {their_beam}", lazy[their_beam])


def whole_command(work: Captions, *flags: object, **choices: Any) -> Outcome:
    done = work.command(*flags, **choices)
    return Outcome(done.seconds, count_errors(kbest_scores(done.output), work.best))


def command_rows(work: Captions, options: argparse.Namespace) -> Iterator[list[str]]:
    whole = partial(whole_command, work)
    contestants = {
        "default": whole,
        "default, plain rest costs": partial(whole, rest="plain"),
        "default, uncompressed rules": partial(whole, rules=work.plain_rules),
        "left-to-right": partial(whole, "--search", "left-to-right"),
        "left-to-right, uncompressed rules": partial(
            whole, "--search", "left-to-right", rules=work.plain_rules
        ),
    }
    wholes = median_outcomes(
        options.rounds, contestants | {"cdec": partial(work.cdec, options.cdec, 200, "plain")}
    )
    for name in contestants:
        yield against(f"Captions, {name}, whole command", wholes[name], "cdec", wholes["cdec"])


def cube_rows(work: Captions, cdec: Path) -> Iterator[list[str]]:
    ours = whole_command(work, "--search", "cube", "--beam", 1000)
    theirs = work.cdec(cdec, 1000, "lower")
    yield against("Captions, cube pruning at beam 1000, whole command", ours, "cdec", theirs)


def scaling_rows(work: Captions, rounds: int) -> Iterator[list[str]]:
    tenfold = work.folder / "tenfold.en"
    tenfold.write_text("\n".join(work.sentences * 10) + "\n", encoding="utf-8")
    threads = {n: partial(work.command, "--threads", n, input=tenfold) for n in (1, 2)}
    once, runs = work.command(), take_turns(rounds, threads)
    one, two = (sorted(some, key=lambda run: run.seconds)[rounds // 2] for some in runs.values())
    same = "the same" if one.output == two.output else "DIFFERENT"
    figures = f"{two.seconds:.1f} s, {same} output", f"one thread: {one.seconds:.1f} s"
    yield ["Captions ten times over, two threads", *figures, f"{one.seconds / two.seconds:.2f}"]
    figures = f"{one.megabytes:.0f} MB", f"once: {once.megabytes:.0f} MB"
    yield [
        "Captions ten times over, peak memory",
        *figures,
        f"{one.megabytes / once.megabytes:.2f}",
    ]
    peaks = [work.command("--search", name).megabytes for name in ("incremental", "cube")]
    yield ["Captions, peak memory at beam 300", f"{max(peaks):.0f} MB", "", ""]


def main() -> None:
    parser = parser_for(__doc__)
    add_data(parser)
    parser.add_argument("--lazy", type=Path, help="lazy's decode program")
    parser.add_argument("--cdec", type=Path, help="the cdec program")
    parser.add_argument("--kenlm", type=Path, help="the folder of KenLM's programs")
    parser.add_argument("--only", nargs="+", choices=PEERS, default=PEERS)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--samt", type=int, default=100, help="how many sentences cdec gets of it")
    parser.add_argument("--plot", default="search.svg")
    options = parser.parse_args()
    needed = sorted({peer for part in options.only for peer in PEERS[part]})
    if missing := [f"--{peer}" for peer in needed if not getattr(options, peer)]:
        parser.error(f"these parts need {' and '.join(missing)}")
    with scratch() as folder:
        work = Captions(options.data, options.split, folder)
        if "kenlm" in needed:
            work.build_binaries(options.kenlm / "build_binary")
        parts = {  # Generators, so only the chosen ones run.
            "curves": curve_rows(work, options),
            "commands": command_rows(work, options),
            "cube": cube_rows(work, options.cdec),
            "scaling": scaling_rows(work, options.rounds),
            "bengali": bengali_rows(
                options.data, options.cdec, options.samt, folder, options.rounds
            ),
        }
        for part in options.only:
            print_table(["Work", "Ours", "Beside", "Ratio"], list(parts[part]))


if __name__ == "__main__":
    main()
