"""What search finds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from lmsearch._util.tokens import Token
from lmsearch.forest.edges import Span

StepRecord = tuple[tuple[Token | int, ...], Any, str | None, Span | None]


@dataclass(frozen=True)
class Step:
    """One edge of a derivation, with a step in place of each of its cells."""

    target: tuple["Token | Step", ...]
    payload: Any
    label: str | None
    span: Span | None

    @property
    def children(self) -> tuple["Step", ...]:
        """The steps in its target, in output order."""
        return tuple(item for item in self.target if isinstance(item, Step))


@dataclass(frozen=True)
class Derivation:
    """A string and how it was built. It holds no reference to the search that found it."""

    words: tuple[str, ...]
    score: float
    features: Mapping[str, float] = field(hash=False)
    _steps: tuple[StepRecord, ...] = field(repr=False, hash=False)  # In preorder.

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def payloads(self) -> list[Any]:
        """The payloads of the edges that have one: parents first, and then in output order."""
        return [payload for _, payload, _, _ in self._steps if payload is not None]

    @property
    def tree(self) -> Step:
        """The root's edge, and through it all the others."""
        built: list[Step] = []
        for target, payload, label, span in reversed(self._steps):
            filled = tuple(built.pop() if isinstance(item, int) else item for item in target)
            built.append(Step(filled, payload, label, span))
        return built[0]
