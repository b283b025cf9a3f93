"""The cost and the errors of search under targets, whose phrases are drawn from the references."""

import random
import time
from collections.abc import Callable, Iterator
from functools import reduce
from operator import and_
from pathlib import Path

from measuring import lines_of, medians, parser_for, print_table, scratch
from workloads import MAX_SPAN, SEARCH_ERROR, Captions, Parliament, Workload, add_data

import lmsearch as ls
from lmsearch import targets

WORKLOADS = {"captions": (Captions, ".de"), "parliament": (Parliament, ".en")}
LIST_SIZE, BONUS = 1000, 1.0
# The best known score under a target is the best of these and the default.
WIDE = ls.LeftToRight(30_000), ls.Incremental(1000)

Targets = list[targets.Target | None]


def draw_phrase(words: list[str], chance: random.Random, shortest: int = 1) -> str:
    size = min(chance.randint(shortest, 3), len(words))
    start = chance.randrange(len(words) - size + 1)
    return " ".join(words[start : start + size])


def meets(forest: ls.Forest, target: targets.Target) -> bool:
    try:
        return ls.decode(forest, None, {}, ls.CubePruning(1), target=target).best is not None
    except ls.Unsatisfiable:
        return False


def draw_terms(forest: ls.Forest, reference: str, count: int, seed: int) -> targets.Target:
    """Of one to three words each. A term is drawn again if it cannot be met with the others."""
    chance, terms = random.Random(seed), dict[str, targets.Target]()
    for phrase in (draw_phrase(reference.split(), chance) for _ in range(10 * count)):
        wanted = {**terms, phrase: targets.require(phrase)}
        if len(terms) < count and meets(forest, reduce(and_, wanted.values())):
            terms = wanted
    return reduce(and_, terms.values(), targets.Target())


def draw_list(references: list[str]) -> list[str]:
    """Of two or three words each, so that no sentence is left without a translation."""
    chance, phrases = random.Random(0), dict[str, None]()
    while len(phrases) < LIST_SIZE:
        phrases[draw_phrase(chance.choice(references).split(), chance, 2)] = None
    return list(phrases)


def cases(work: Workload, references: list[str]) -> dict[str, Callable[[], Targets]]:
    def terms(count: int) -> Targets:
        pairs = enumerate(zip(work.forests(), references, strict=True))
        return [draw_terms(forest, text, count, seed) for seed, (forest, text) in pairs]

    def reachable() -> Targets:
        """A reference if it can be reached, and else the last of 50 distinct translations."""
        chosen: Targets = []
        for forest, text in zip(work.forests(), references, strict=True):
            if not meets(forest, targets.exactly(text)):
                result = ls.decode(forest, work.lm, work.weights, ls.CubePruning(30), kbest=50)
                text = result.kbest(50, unique=True)[-1].text
            chosen.append(targets.exactly(text))
        return chosen

    phrases, size = draw_list(references), len(references)
    return {
        "None": lambda: [None] * size,
        **{f"{count} required": lambda count=count: terms(count) for count in (1, 2, 3, 10)},
        "1,000 banned": lambda: [targets.ban(*phrases)] * size,
        "1,000 rewarded": lambda: [targets.reward(dict.fromkeys(phrases, BONUS))] * size,
        "Forced": reachable,
    }


def search(work: Workload, given: Targets, strategy: object = None) -> tuple[float, list[float]]:
    """From a fresh grammar. A sentence with no translation scores -inf."""
    grammar, seconds, scores = ls.Grammar.load(work.rules), 0.0, []
    for sentence, target in zip(work.sentences, given, strict=True):
        forest, started = grammar.parse(sentence, MAX_SPAN), time.perf_counter()
        try:
            best = ls.decode(forest, work.lm, work.weights, strategy, target=target).best
        except ls.Unsatisfiable:
            best = None
        seconds += time.perf_counter() - started
        scores.append(best.score if best else -float("inf"))
    return seconds, scores


def rows(
    work: Workload, drawn: dict[str, Targets], rounds: int, wide: bool
) -> Iterator[list[object]]:
    times = medians(rounds, {name: lambda t=t: search(work, t)[0] for name, t in drawn.items()})
    for name, given in drawn.items():
        ours, *others = (search(work, given, s)[1] for s in (None, *(WIDE if wide else ())))
        losses = [max(scores) - scores[0] for scores in zip(ours, *others, strict=True)]
        errors = [loss for loss in losses if loss > SEARCH_ERROR]
        accuracy = f"{len(errors)} / {sum(errors) / len(ours):.3f}" if wide else ""
        ratio = times[name] / times["None"]
        yield [name, times[name], ratio, accuracy, ours.count(-float("inf"))]


def main() -> None:
    parser = parser_for(__doc__)
    add_data(parser)
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=WORKLOADS)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--folder", type=Path, help="to keep the models and rules in")
    parser.add_argument("--no-errors", action="store_true", help="leave out the wide searches")
    options = parser.parse_args()
    with scratch() as temporary:
        for name in options.workloads:
            folder, (kind, suffix) = (options.folder or temporary) / name, WORKLOADS[name]
            folder.mkdir(parents=True, exist_ok=True)
            work = kind(options.data, options.split, folder)
            made = cases(work, lines_of(work.input.with_suffix(suffix)))
            drawn = {title: make() for title, make in made.items()}
            heading = work.name, "Seconds", "Times as long", "Errors / mean loss", "Untranslated"
            print_table(heading, rows(work, drawn, options.rounds, not options.no_errors))


if __name__ == "__main__":
    main()
