"""A phrase-based decoder: a cell for each set of covered words and last position, in stacks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import NamedTuple

import lmsearch as ls

PHRASES = {
    "Le": {"the": -0.1, "it": -0.7},
    "chat": {"cat": -0.1, "chat": -0.7},
    "noir": {"black": -0.1, "dark": -0.6},
    "a vu": {"seen": -0.4, "saw": -0.5, "has seen": -0.8},
    "l'homme": {"man": -0.2, "the man": -0.5},
}
DISTORTION_LIMIT = 3
STACK_SIZE = 20  # Cells.
BEAM = 50  # For a stack's best cell. The others get less.


class Coverage(NamedTuple):
    covered: frozenset[int]
    stop: int  # Of the last phrase.


def options_for(words: Sequence[str]) -> dict[tuple[int, int], ls.Bundle]:
    """Each span's translations, put after whatever has been said so far."""
    options = {}
    for start in range(len(words)):
        for stop in range(start + 1, len(words) + 1):
            source = " ".join(words[start:stop])
            targets = PHRASES.get(source, {source: -3.0} if stop == start + 1 else {})
            if targets:
                options[start, stop] = ls.Bundle(
                    ls.Edge([0, *target.split()], features={"Phrase": score}, payload=(start, stop))
                    for target, score in targets.items()
                )
    return options


def moves(coverage: Coverage, spans: Sequence[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """The spans that can come next, and still leave the first uncovered word within reach."""
    first_free = min(set(range(len(coverage.covered) + 1)) - coverage.covered)
    for start, stop in spans:
        is_near = abs(start - coverage.stop) <= DISTORTION_LIMIT
        can_return = start == first_free or stop - first_free <= DISTORTION_LIMIT
        if is_near and can_return and coverage.covered.isdisjoint(range(start, stop)):
            yield start, stop


def translate(sentence: str, chart: ls.Chart) -> ls.Result:
    words = sentence.split()
    options = options_for(words)
    stacks: list[dict[Coverage, list]] = [defaultdict(list) for _ in range(len(words) + 1)]
    stacks[0][Coverage(frozenset(), 0)].append(ls.Edge([ls.BOS]))
    promise: dict[Coverage, float] = defaultdict(lambda: -float("inf"))
    for stack in stacks[:-1]:
        for rank, coverage in enumerate(sorted(stack, key=promise.__getitem__)[::-1][:STACK_SIZE]):
            cell = chart.fill(stack[coverage], beam=max(1, BEAM // (rank + 1)))
            best = chart.hypotheses(cell)[0].score
            for start, stop in moves(coverage, list(options)):
                after = Coverage(coverage.covered | set(range(start, stop)), stop)
                jump = {"Distortion": abs(start - coverage.stop)}
                stacks[len(after.covered)][after].append(options[start, stop](cell, features=jump))
                promise[after] = max(promise[after], best)
    return chart.finish(chart.fill([edge for edges in stacks[-1].values() for edge in edges]))


def main() -> None:
    lm = ls.estimate(files("lmsearch.grammars") / "toy.en", 3, smoothing="witten-bell")
    weights = {"LanguageModel": 1, "WordPenalty": -1, "Phrase": 1, "Distortion": -0.1}
    best = translate("Le chat noir a vu l'homme", ls.Chart(lm, weights)).best
    print(f"spans {best.payloads[::-1]}, distortion {best.features['Distortion']:.0f}: {best.text}")


if __name__ == "__main__":
    main()
