"""The cost and the errors of search under targets, whose phrases are drawn from the references."""

import argparse
import math
import random
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from functools import partial, reduce
from operator import and_
from pathlib import Path

from measuring import lines_of, print_table, scratch
from workloads import SEARCH_ERROR, Captions, Parliament, Workload, add_data

import lmsearch as ls
from lmsearch import targets
from lmsearch.automata.target import conditions_of

WORKLOADS = {"captions": (Captions, ".de"), "parliament": (Parliament, ".en")}
LIST_SIZE, BONUS, WITNESS_BONUS = 1000, 1.0, 2.0
COMMON_WORDS = 100  # A term neither starts nor ends with one of these, but a phrase may.
WIDE = ls.LeftToRight(10_000)  # Errors are counted against it.
HEADING = "Conditions", "Seconds", "Times as long", "Errors / mean loss", "Untranslated"

Target = targets.Target | None


def phrases_in(sentence: str, shortest: int = 1) -> list[str]:
    """Of up to three words."""
    words = sentence.split()
    spans = ((n, n + size) for size in range(shortest, 4) for n in range(len(words) - size + 1))
    return list(dict.fromkeys(" ".join(words[start:stop]) for start, stop in spans))


def witness(work: Workload, forest: ls.Forest, reference: str) -> str:
    """A translation that is much like the reference. Its phrases can surely be met together."""
    target = targets.reward(dict.fromkeys(phrases_in(reference, 2), WITNESS_BONUS))
    return ls.decode(forest, work.lm, work.weights, target=target).best.text


def draw_terms(choices: list[list[str]], count: int) -> list[Target]:
    chance = random.Random(count)
    drawn = (chance.sample(phrases, min(count, len(phrases))) for phrases in choices)
    return [reduce(and_, map(targets.require, terms), targets.Target()) for terms in drawn]


def draw_targets(work: Workload, references: list[str]) -> dict[str, list[Target]]:
    witnesses = list(map(partial(witness, work), work.forests(), references))
    pairs = zip(references, witnesses, strict=True)
    shared = [[p for p in phrases_in(text) if f" {p} " in f" {made} "] for text, made in pairs]
    counts = Counter(word for line in lines_of(work.text) for word in line.split())
    common = {word for word, _ in counts.most_common(COMMON_WORDS)}
    ends = {
        phrase: {*phrase.split()[:1], *phrase.split()[-1:]} for some in shared for phrase in some
    }
    terms = [[phrase for phrase in some if common.isdisjoint(ends[phrase])] for some in shared]
    every = list(dict.fromkeys(phrase for text in references for phrase in phrases_in(text, 2)))
    listed, size = random.Random(0).sample(every, LIST_SIZE), len(references)
    return {
        "None": [None] * size,
        **{f"{count} terms": draw_terms(terms, count) for count in (1, 3, 10)},
        **{f"{count} phrases": draw_terms(shared, count) for count in (1, 3, 10)},
        "1,000 banned": [targets.ban(*listed)] * size,
        "1,000 rewarded": [targets.reward(dict.fromkeys(listed, BONUS))] * size,
        "Forced": list(map(targets.exactly, witnesses)),
    }


def score_of(work: Workload, forest: ls.Forest, target: Target, search: object = None) -> float:
    try:
        best = ls.decode(forest, work.lm, work.weights, search, target=target).best
    except ls.Unsatisfiable:
        best = None
    return best.score if best else -math.inf


def rows(work: Workload, drawn: dict[str, list[Target]]) -> Iterator[list[object]]:
    """The rows take turns at each sentence. Each has a fresh grammar, whose rules it scores."""
    seconds, scores = Counter[str](), {name: [] for name in drawn}
    for number, forests in enumerate(zip(*(work.forests() for _ in drawn), strict=True)):
        for name, forest in zip(drawn, forests, strict=True):
            started = time.perf_counter()
            scores[name].append(score_of(work, forest, drawn[name][number]))
            seconds[name] += time.perf_counter() - started
    for name, given in drawn.items():
        wide = (score_of(work, *pair, WIDE) for pair in zip(work.forests(), given, strict=True))
        losses = [best - ours for best, ours in zip(wide, scores[name], strict=True)]
        errors = [loss for loss in losses if loss > SEARCH_ERROR]
        yield [
            *(name, statistics.fmean(len(conditions_of(target)) for target in given)),
            *(seconds[name], seconds[name] / seconds["None"]),
            *(f"{len(errors)} / {sum(errors) / len(given):.3f}", scores[name].count(-math.inf)),
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data(parser)
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=WORKLOADS)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--folder", type=Path, help="to keep the models and rules in")
    options = parser.parse_args()
    with scratch() as temporary:
        for name in options.workloads:
            folder, (kind, suffix) = (options.folder or temporary) / name, WORKLOADS[name]
            folder.mkdir(parents=True, exist_ok=True)
            work = kind(options.data, options.split, folder)
            drawn = draw_targets(work, lines_of(work.input.with_suffix(suffix)))
            print_table([work.name, *HEADING], rows(work, drawn))


if __name__ == "__main__":
    main()
