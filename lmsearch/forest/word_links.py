"""The word alignment of a whole derivation, from those of its rules."""

from collections.abc import Iterator

from lmsearch.errors import InputError
from lmsearch.forest.edges import Alignment
from lmsearch.forest.steps import Step, unfolded

Place = tuple[int, int]  # A step's identity, and a position in one of its sides.


def alignment_of(root: Step) -> Alignment:
    steps = [step for (step,) in unfolded(root, lambda step: [(step,), *step.children])]
    targets = {place: number for number, place in enumerate(unfolded(root, _target_places))}
    sources = _source_positions(steps)
    links = set()
    for step in steps:
        for source, target in step.alignment:
            if step.source and isinstance(step.source[source], str):
                if (id(step), source) not in sources:
                    raise InputError("this derivation has too few spans to place its source words")
                if (id(step), target) in targets:
                    links.add((sources[id(step), source], targets[id(step), target]))
    return tuple(sorted(links))


def _target_places(step: Step) -> Iterator[Place | Step]:
    for position, item in enumerate(step.target):
        if isinstance(item, str | Step):
            yield item if isinstance(item, Step) else (id(step), position)


def _source_positions(preorder: list[Step]) -> dict[Place, int]:
    """Counts words along the source sides, which suits a path of a lattice too.

    Spans stand in for a side that is missing.
    """
    widths: dict[int, int | None] = {}
    for step in reversed(preorder):
        parts = [_width(item, widths) for item in step.source or ()]
        if step.source is None or None in parts:
            widths[id(step)] = step.span and step.span[1] - step.span[0]
        else:
            widths[id(step)] = sum(filter(None, parts))
    starts: dict[int, int | None] = {id(preorder[0]): (preorder[0].span or (0, 0))[0]}
    positions = {}
    for step in preorder:
        start = starts.get(id(step), step.span and step.span[0])
        for position, item in enumerate(step.source or ()):
            if start is None:
                break
            if isinstance(item, Step):
                starts[id(item)] = start
            positions[id(step), position] = start
            width = _width(item, widths)
            start = None if width is None else start + width
    return positions


def _width(item: object, widths: dict[int, int | None]) -> int | None:
    return widths[id(item)] if isinstance(item, Step) else int(isinstance(item, str))
