"""The default search beside the others on forests of many shapes, and how its cost grows."""

import argparse
import copy
import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import shape_forests as shapes
import speech
from measuring import print_table, scratch
from shape_costs import Inputs, case_rows, growth_rows
from workloads import MAX_SPAN, ORDER, add_data

import lmsearch as ls
from lmsearch.testing import rescore

SEARCHES = {
    "Default": None,
    "Left-to-right": ls.LeftToRight(),
    "Coarse-to-fine": ls.CoarseToFine(),
    "Incremental": ls.Incremental(),
    "Cube pruning": ls.CubePruning(),
}
MOST_SHORTFALL, MOST_GROWTH = 0.01, 12
TABLES = "scores", "costs"


class Shape(NamedTuple):
    forests: Callable[[], Iterable[ls.Forest]]  # Afresh, so that each search scores the rules.
    lm: ls.LanguageModel
    weights: ls.Weights


def made(make: shapes.Maker, inputs: Inputs, count: int, least_words: int = 1) -> Shape:
    sentences = list(shapes.joined(inputs.sentences("de"), least_words))
    return Shape(partial(shapes.forests_of, make, sentences, count), inputs.lm, inputs.weights)


def parsed(inputs: Inputs, count: int, least_words: int = 1, factor: float = 1) -> Shape:
    sentences = list(shapes.joined(inputs.sentences("en"), least_words))[:count]

    def forests() -> Iterator[ls.Forest]:
        grammar = copy.deepcopy(inputs.grammar)
        return (grammar.parse(sentence, MAX_SPAN) for sentence in sentences)

    return Shape(forests, inputs.lm, shapes.with_model_times(inputs.weights, factor))


def spoken(inputs: Inputs, count: int) -> Shape:
    captions = [" ".join(words) for words in inputs.sentences("en")[:count]]
    heard = speech.lattices_of(captions, inputs.lattices / inputs.split)
    lm = ls.estimate(inputs.data / "multi30k/train.en.xz", 3)
    return Shape(lambda: map(ls.Lattice.to_forest, heard), lm, speech.WEIGHTS)


# Each with how many forests the benchmark takes.
SHAPES: dict[str, tuple[Callable[[Inputs, int], Shape], int]] = {
    "N-best lattices": (partial(made, shapes.nbest_lattice), 50),
    "Confusion networks": (partial(made, shapes.confusion_network), 50),
    "Wide edges": (partial(made, shapes.wide_edge, least_words=30), 30),
    "Nested wide edges": (partial(made, shapes.nested_edges, least_words=70), 20),
    "Inversion transduction": (partial(made, shapes.inversion_forest), 40),
    "Two sentences on a line": (partial(parsed, least_words=20), 40),
    "Long sentences": (partial(parsed, least_words=100), 5),
    **{
        f"Model's weight times {factor}": (partial(parsed, factor=factor), 40)
        for factor in (0.01, 0.1, 10, 100)
    },
    "Speech lattices": (spoken, 30),
}


def outcome(shape: Shape, search: object) -> tuple[float, float]:
    """The mean score, worked out again from each derivation's words, and the total seconds."""
    scores, seconds = [], 0.0
    for forest in shape.forests():
        started = time.perf_counter()
        best = ls.decode(forest, shape.lm, shape.weights, search).best
        seconds += time.perf_counter() - started
        scores.append(rescore(best, shape.lm, shape.weights))
    return statistics.mean(scores), seconds


def score_rows(inputs: Inputs, names: Iterable[str]) -> Iterator[tuple[object, ...]]:
    for name in names:
        make, count = SHAPES[name]
        try:
            shape = make(inputs, count)
        except speech.MissingTools as missing:
            yield f"{name}: not run, for want of {missing}", *[""] * (2 * len(SEARCHES) + 1)
            continue
        outcomes = [outcome(shape, search) for search in SEARCHES.values()]
        shortfall = max(score for score, _ in outcomes) - outcomes[0][0]
        cells = (cell for score, seconds in outcomes for cell in (f"{score:.3f}", seconds))
        yield name, *cells, f"{shortfall:.3f}{' (missed)' * (shortfall > MOST_SHORTFALL)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data(parser)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--lm", type=Path, help="the captions model, if it is already built")
    parser.add_argument("--speech", type=Path, help="a folder to keep the speech lattices in")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    parser.add_argument("--only", default="", help="score only the shapes whose names hold this")
    options = parser.parse_args()
    with scratch() as folder:
        model, lattices = options.lm or folder / "de.lms", options.speech or folder
        inputs = Inputs(options.data, options.split, model, lattices)
        if not options.lm:
            ls.estimate(options.data / "multi30k/lm-text.de.xz", ORDER, inputs.model, rest="lower")
        if "scores" in options.tables:
            names = [name for name in SHAPES if options.only.lower() in name.lower()]
            columns = (column for name in SEARCHES for column in (name, "Seconds"))
            shortfall = f"Default's shortfall (at most {MOST_SHORTFALL})"
            print_table(["Mean score", *columns, shortfall], score_rows(inputs, names))
        if "costs" in options.tables:
            ratios = (f"{what} ratio (at most {MOST_GROWTH})" for what in ("Time", "Memory"))
            sizes = "Seconds", "MB", "Seconds at ten times", "MB at ten times"
            print_table(["Size", *sizes, *ratios], growth_rows(inputs))
            print_table(["Case", "Seconds", "MB"], case_rows(inputs))


if __name__ == "__main__":
    main()
