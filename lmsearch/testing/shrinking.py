"""Looks for a small case that fails a check."""

import random
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import TypeVar

import hypothesis
from hypothesis import strategies as st
from hypothesis.errors import Flaky, NoSuchExample

from lmsearch.forest.edges import Bundle, Cell, Edge
from lmsearch.forest.forest import Forest, contents_of
from lmsearch.testing.samples import show

Case = TypeVar("Case")
Applied = tuple[Edge, tuple[int, ...]]  # With numbers for its gaps, and the cells that fill them.

SHRINK_ATTEMPTS = 200  # Left alone, Hypothesis can spend minutes on the last few characters.


class _SmallEnough(BaseException):
    """Ends shrinking. Hypothesis would take an `Exception` for another failure to shrink."""


def check_cases(
    cases: st.SearchStrategy[Case],
    problem_of: Callable[[Case], str | None],
    describe: Callable[[Case], str],
    examples: int,
    seed: int,
    smaller: Callable[[Case], Iterable[Case]] | None = None,
) -> None:
    """Raises `AssertionError` with the smallest failure that it finds.

    `smaller` gives the cases that are one step simpler. Without it, Hypothesis does the shrinking.
    """
    settings = hypothesis.settings(
        max_examples=examples,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    failures: list[tuple[str, str]] = []
    attempts = count()

    def fails(case: Case) -> bool:
        if failures and next(attempts) >= SHRINK_ATTEMPTS:
            raise _SmallEnough
        if (problem := problem_of(case)) is not None:
            failures.append((problem, describe(case)))
        while problem and smaller:
            failing = ((other, found) for other in smaller(case) if (found := problem_of(other)))
            if not (step := next(failing, None)):
                raise _SmallEnough
            case, failures[:] = step[0], [(step[1], describe(step[0]))]
        return problem is not None

    with suppress(NoSuchExample, Flaky, _SmallEnough):
        hypothesis.find(cases, fails, settings=settings, random=random.Random(seed))
    if failures:
        raise AssertionError("\n".join(min(failures, key=lambda failure: len(failure[1]))))


def smaller_forests(forest: Forest) -> Iterator[Forest]:
    """With an earlier root, with a cell's edge left out, or with an edge that is simpler."""
    graph = contents_of(forest).graph
    cells = [
        [(Edge(*graph.rule(n)), below) for rules, below in graph.bundles_of(cell) for n in rules]
        for cell in range(len(graph))
    ]
    yield from (_forest_of(cells[:size]) for size in range(1, len(cells)))
    for number, edges in enumerate(cells):
        for place, (edge, children) in enumerate(edges):
            for others in ([], *([one] for one in _simpler(edge, children))):
                changed = [*edges[:place], *others, *edges[place + 1 :]]
                yield _forest_of([*cells[:number], changed, *cells[number + 1 :]])


def _simpler(edge: Edge, children: tuple[int, ...]) -> Iterator[Applied]:
    for place, dropped in enumerate(edge.target):
        gap = dropped if isinstance(dropped, int) else len(children)
        rest = (*edge.target[:place], *edge.target[place + 1 :])
        target = [item - (item > gap) if isinstance(item, int) else item for item in rest]
        yield replace(edge, target=tuple(target)), (*children[:gap], *children[gap + 1 :])
    if edge.score or edge.features:
        yield replace(edge, score=0.0, features={}), children


def _forest_of(cells: list[list[Applied]]) -> Forest:
    """Of those that the last reaches."""
    reached = {len(cells) - 1}
    for number in reversed(range(len(cells))):
        reached.update(c for _, children in cells[number] if number in reached for c in children)
    forest, made = Forest(), dict[int, Cell]()
    for number in sorted(reached):
        edges = (Bundle([edge])(*(made[c] for c in children)) for edge, children in cells[number])
        made[number] = forest.add(edges)
    return forest


def describe_forest(forest: Forest) -> str:
    lines = ["The forest, whose last cell is the root:"]
    for cell in forest.cells:
        lines.append(f"  cell {cell.index}")
        for edge in cell.edges:
            target = show(f"[cell {i.index}]" if isinstance(i, Cell) else i for i in edge.target)
            features = "".join(f", {name}={value}" for name, value in edge.features.items())
            lines.append(f"    edge {edge.payload}: {target}, score {edge.score}{features}")
    return "\n".join(lines)
