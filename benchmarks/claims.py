"""The three claims about decoding in Heafield's thesis talk, on the captions, by `ls.compare`."""

import argparse
from functools import partial
from pathlib import Path

from measuring import scratch
from workloads import Captions, add_data

import lmsearch as ls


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
        searches = cube | {"cube pruning, on pop": partial(ls.CubePruning, score_on="pop")}
        claims = {
            "minimization": {"lm": models["plain"], "searches": cube, "minimize": (True, False)},
            "rest-costs": {"lm": models, "searches": cube},
            "incremental": {"lm": work.lm, "searches": {"incremental": ls.Incremental} | searches},
        }
        known = {"references": work.references, "best_scores": work.best, "weights": work.weights}
        for name, settings in claims.items():
            comparison = ls.compare(work.forests(), beams=(10, 30, 100, 300), **settings, **known)
            comparison.plot(options.plots / f"{name}.svg")
            print(f"\n{comparison}", flush=True)


if __name__ == "__main__":
    main()
