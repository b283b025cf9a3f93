"""The three claims about decoding in Heafield's thesis talk, on the captions, by `ls.compare`."""

import argparse
from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from measuring import print_table, scratch
from workloads import Captions, add_data

import lmsearch as ls

BEAMS = 10, 30, 100, 300


def print_claim(comparison: ls.Comparison, names: Sequence[str], *, is_relative: bool) -> None:
    """A row for each beam. `names` are the settings' in turn; the first is the baseline's."""
    columns = ("time ratio", "extra errors") if is_relative else ("seconds", "errors")
    shown, lines = names[is_relative:], []
    for beam in BEAMS:
        rows = [row for row in comparison.rows if row.beam == beam]
        pairs: list[tuple[float, object]] = [(row.seconds, row.errors) for row in rows]
        if is_relative:
            base, *others = rows
            extra = (row.errors - base.errors for row in others)
            ratios = (row.seconds / base.seconds for row in others)
            pairs = list(zip(ratios, (f"{n:+d}" if n else 0 for n in extra), strict=True))
        lines.append([beam, *chain.from_iterable(pairs)])
    print_table(["Beam", *(f"{name}: {column}" for name in shown for column in columns)], lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data(parser)
    parser.add_argument("--plots", type=Path, default=Path(), help="the folder for the plots")
    options = parser.parse_args()
    with scratch() as folder:
        work = Captions(options.data, "test", folder)
        kinds = ("plain", "lower", "pessimistic", "upper")
        models = {rest: ls.load(folder / "lower.lms", rest=rest, mmap=False) for rest in kinds}
        cube = {"cube pruning": ls.CubePruning}
        on_pop = partial(ls.CubePruning, score_on="pop")
        searches = cube | {"incremental": ls.Incremental, "cube pruning, on pop": on_pop}
        claims = {
            "minimization": {"lm": models["plain"], "searches": cube, "minimize": (True, False)},
            "rest-costs": {"lm": None, "alternatives": models, "searches": cube},
            "incremental": {"lm": work.lm, "searches": searches},
        }
        columns = {
            "minimization": ["Minimized", "Not minimized"],
            "rest-costs": [f"`{rest}`" for rest in kinds],
            "incremental": ["Cube pruning", "Incremental", "Scored on pop"],
        }
        known = {"references": work.references, "best_scores": work.best, "weights": work.weights}
        for name, settings in claims.items():
            comparison = ls.compare(work.forests(), beams=BEAMS, **settings, **known)
            comparison.plot(options.plots / f"{name}.svg")
            print(f"\n{comparison}")
            print_claim(comparison, columns[name], is_relative=name != "minimization")


if __name__ == "__main__":
    main()
