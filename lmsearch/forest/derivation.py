"""What search finds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from lmsearch._util.notebooks import MOST_ROWS, paragraph, table, text
from lmsearch._util.tokens import Token
from lmsearch.errors import InputError
from lmsearch.forest.edges import Alignment, Span
from lmsearch.forest.steps import Step
from lmsearch.forest.views import tree_html
from lmsearch.forest.word_links import alignment_of

Side = tuple[Token | int, ...]
StepRecord = tuple[Side, Any, str | None, Span | None]  # The target, payload, label and span.
RuleRecord = tuple[Side | None, Alignment, Mapping[str, float]]  # The source, links and features.


@dataclass(frozen=True)
class Derivation:
    """A string and how it was built. It holds no reference to the search that found it.

    Attributes
    ----------
    words : tuple of str
        Without the sentence markers.
    score : float
        Its edges' scores plus its weighted features.
    features : mapping of str to float
        Totals over its edges, and those that search computes.
    """

    words: tuple[str, ...]
    score: float
    features: Mapping[str, float] = field(hash=False)
    _steps: tuple[StepRecord, ...] = field(repr=False, hash=False)  # In preorder.
    _rules: tuple[RuleRecord, ...] = field(default=(), repr=False, compare=False)  # By step.
    _indices: tuple[int, ...] | None = field(default=None, repr=False, compare=False)

    def _repr_html_(self) -> str:
        features = table(["Feature", "Value"], self.features.items())
        return paragraph(self.text, self.score) + tree_html(self.tree) + features

    @property
    def text(self) -> str:
        """Its words, with spaces between them."""
        return " ".join(self.words)

    @property
    def payloads(self) -> list[Any]:
        """The payloads of the edges that have one: parents first, and then in output order."""
        return [payload for _, payload, _, _ in self._steps if payload is not None]

    @property
    def indices(self) -> tuple[int, ...]:
        """Its edges' places in the arrays that gave them their scores, parents first."""
        if self._indices is None:
            raise InputError("only a forest from `from_arrays` or `with_scores` has edge indices")
        return self._indices

    @property
    def tree(self) -> Step:
        """The root's edge, and through it all the others."""
        built: list[Step] = []
        for step, rule in reversed(list(zip_longest(self._steps, self._rules))):
            target, payload, label, span = step
            source, links, features = rule or (None, (), {})
            filled = tuple(built.pop() if isinstance(item, int) else item for item in target)
            steps = dict(zip(target, filled, strict=True))
            side = (
                None
                if source is None
                else tuple(steps[i] if isinstance(i, int) else i for i in source)
            )
            built.append(Step(filled, payload, label, span, side, links, dict(features)))
        return built[0]

    @property
    def alignment(self) -> Alignment:
        """The (source position, target position) of each link that its rules have, in order."""
        return alignment_of(self.tree)


class Derivations(list[Derivation]):
    """A list that a notebook shows as a table."""

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)

    def _repr_html_(self) -> str:
        shown = self[:MOST_ROWS]
        names = list(dict.fromkeys(name for derivation in shown for name in derivation.features))
        rows = (
            (rank, one.text, one.score, *(one.features.get(name, 0.0) for name in names))
            for rank, one in enumerate(shown, 1)
        )
        return table(["Rank", "Text", "Score", *map(text, names)], rows, len(self) - MOST_ROWS)


def records_of(derivation: Derivation) -> tuple[tuple[StepRecord, ...], tuple[RuleRecord, ...]]:
    return derivation._steps, derivation._rules


Show = Callable[[Derivation], Derivation]
