"""A derivation's tree. Explicit stacks stand in for recursion, so it can be any depth."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from lmsearch._util.tokens import Token, escape_brackets
from lmsearch.forest.edges import Alignment, Span

NO_LABEL = "X"  # What brackets show for a step that has none.


@dataclass(frozen=True, eq=False, repr=False)
class Step:
    """One edge of a derivation, with a step in place of each of its cells.

    It prints as brackets. Steps are equal if their targets, payloads, labels and spans are.

    Parameters
    ----------
    target : tuple
        Words, markers and steps, in output order.
    payload : object
        The edge's.
    label : str or None
        Its cell's.
    span : tuple of int or None
        Its cell's.
    source : tuple or None
        The side that it translates.
    alignment : tuple
        The edge's own links.
    features : mapping of str to float
        The edge's own.
    """

    target: tuple["Token | Step", ...]
    payload: Any
    label: str | None
    span: Span | None
    source: tuple["Token | Step", ...] | None = None
    alignment: Alignment = ()
    features: Mapping[str, float] = field(default_factory=dict)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"features": {}, **state})  # The first release's pickles have none.

    @property
    def children(self) -> tuple["Step", ...]:
        """The steps in its target, in output order."""
        return tuple(item for item in self.target if isinstance(item, Step))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Step):
            return NotImplemented
        return all(one == two for one, two in zip_longest(_outline(self), _outline(other)))

    def __hash__(self) -> int:
        return hash(tuple(_outline(self)))

    def __repr__(self) -> str:
        return "".join(unfolded(self, _as_python))

    def __str__(self) -> str:
        return "".join(unfolded(self, _as_brackets))


def unfolded(root: Step, parts_of: Callable[[Step], Iterable[Any]]) -> Iterator[Any]:
    """The root's parts, where each that is a step gives way to its own parts."""
    waiting: list[Any] = [root]
    while waiting:
        part = waiting.pop()
        if isinstance(part, Step):
            waiting += reversed(list(parts_of(part)))
        else:
            yield part


def _outline(root: Step) -> Iterator[Any]:
    return unfolded(root, lambda s: [(len(s.target), s.payload, s.label, s.span), *s.target])


def _as_python(step: Step) -> Iterator[str | Step]:
    yield "Step(target=("
    for position, item in enumerate(step.target):
        yield from (", " * bool(position), item if isinstance(item, Step) else repr(item))
    yield "," * (len(step.target) == 1)
    yield f"), payload={step.payload!r}, label={step.label!r}, span={step.span!r})"


def _as_brackets(step: Step) -> Iterator[str | Step]:
    yield "(" + escape_brackets("_".join((step.label or "").split()) or NO_LABEL)
    for item in step.target:
        if isinstance(item, str | Step):
            yield from (" ", item if isinstance(item, Step) else escape_brackets(item))
    yield ")"
