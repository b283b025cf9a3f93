"""The cell-strategy seam: what a search written in Python is given, and what it gives back."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from lmsearch._fast.forest import Graph
from lmsearch._fast.lm import MAX_ORDER
from lmsearch._fast.search import OpenSearch
from lmsearch._util.checks import at_least
from lmsearch.errors import InputError
from lmsearch.forest.edges import Cell, Edge
from lmsearch.lm.fragments import State

Bundles = list[tuple[range, tuple[int, ...]]]  # A cell's ranges of rules, with their children.


@dataclass(frozen=True, eq=False, slots=True)
class Rule:
    """An edge less its children.

    Attributes
    ----------
    score : float
        All that does not depend on the children: its features, and its own words' scores.
    gaps : tuple of int
        Which child fills each gap, in output order.
    """

    score: float
    gaps: tuple[int, ...]
    _graph: Graph = field(repr=False)
    _number: int = field(repr=False)
    _position: int = field(repr=False)
    _bundle: range = field(repr=False)
    _owner: object = field(repr=False)

    @property
    def edge(self) -> Edge:
        """The edge, with numbers for its gaps."""
        return Edge(*self._graph.rule(self._number))


@dataclass(frozen=True, eq=False, slots=True)
class Hypothesis:
    """A scored string with its state: in a cell's beam, or from `Scorer.combine`.

    Attributes
    ----------
    score : float
        With rest costs for the words in its left state.
    state : State
        Hypotheses with equal states recombine.
    """

    score: float
    state: State
    _owner: object = field(repr=False)
    _cell: int | None = field(default=None, repr=False)  # Of one in a beam, like `_number`.
    _number: int = field(default=0, repr=False)
    _made_of: "tuple[Rule, Sequence[Hypothesis]] | None" = field(default=None, repr=False)


class Grid(NamedTuple):
    """Rules over the same children. Any rule goes with any one hypothesis from each child.

    Parameters
    ----------
    rules : tuple of Rule
        Best first.
    children : tuple
        Each child's beam, best first and never empty. A cell's beam is always the same tuple.
    """

    rules: tuple[Rule, ...]
    children: tuple[tuple[Hypothesis, ...], ...]


class Revealed(NamedTuple):
    """Some words of a hypothesis's state.

    Parameters
    ----------
    hypothesis : Hypothesis
        From a grid.
    left, right : int
        How many of its first and last words. A count above a side's length also reveals that the
        side ends there.
    """

    hypothesis: Hypothesis
    left: int
    right: int


class Scorer:
    """Scores for a strategy while it fills one cell.

    Attributes
    ----------
    cell : Cell
        The one being filled.
    memo : dict
        The strategy's own notes, which last for the whole chart or forest.
    """

    def __init__(self, search: OpenSearch, owner: Any, cell: Cell, memo: dict[Any, Any]) -> None:
        self.cell, self.memo = cell, memo
        self._search, self._owner = search, owner
        self._thread: int | None = threading.get_ident()

    def combine(self, rule: Rule, children: Sequence[Hypothesis]) -> Hypothesis:
        """Applies a rule.

        Parameters
        ----------
        rule : Rule
            From a grid.
        children : sequence of Hypothesis
            One from each of that grid's beams.

        Returns
        -------
        Hypothesis
            Scored in full.
        """
        children = tuple(children)
        self._check(rule, children)
        score, state = self._search.combine(rule._position, [c._number for c in children])
        return Hypothesis(score, self._owner.state(state), self._owner, _made_of=(rule, children))

    def correction(self, rule: Rule, children: Sequence[Revealed]) -> float:
        """Scores partly revealed states.

        Parameters
        ----------
        rule : Rule
            From a grid.
        children : sequence of Revealed
            One from each of that grid's beams.

        Returns
        -------
        float
            What their words add to the sum of the rule's and the children's scores.
        """
        children = tuple(children)
        self._check(rule, [hypothesis for hypothesis, _, _ in children])
        return self._search.correction(
            rule._position,
            [
                (hypothesis._number, _word_count(left, "left"), _word_count(right, "right"))
                for hypothesis, left, right in children
            ],
        )

    def _check(self, rule: Rule, children: Sequence[Hypothesis]) -> None:
        if self._thread != threading.get_ident():
            raise InputError("a scorer serves only the call, and the thread, that it was given to")
        if not isinstance(rule, Rule) or not all(isinstance(c, Hypothesis) for c in children):
            raise TypeError("expected a rule from a grid, and a hypothesis from each of its beams")
        if len(children) != len(rule.gaps):
            raise InputError(f"this rule has {len(rule.gaps)} gap(s), not {len(children)}")
        if rule._owner is not self._owner or any(
            child._owner is not self._owner or child._cell is None for child in children
        ):
            raise InputError("this rule or hypothesis does not come from a grid of this search")


class Filling:
    """The library's side of one call of `fill`: it lends the scorer, and checks what comes back."""

    def __init__(
        self, search: OpenSearch, owner: Any, cell: Cell, bundles: Bundles, memo: dict[Any, Any]
    ) -> None:
        self.scorer = Scorer(search, owner, cell, memo)
        self._search, self._owner, self._bundles = search, owner, set(bundles)
        self._kept: set[tuple[int, ...]] = set()

    @property
    def distinct(self) -> int:
        """How many different hypotheses `keep` has been given."""
        return len(self._kept)

    def keep(self, hypothesis: object, method: str) -> bool:
        """Puts what `method` yielded in the beam. False if a feature rejects it."""
        if not isinstance(hypothesis, Hypothesis) or hypothesis._made_of is None:
            raise TypeError(f"{method} must yield what scorer.combine returns, not {hypothesis!r}")
        rule, children = hypothesis._made_of
        bundle = rule._bundle, tuple(child._cell for child in children)
        if hypothesis._owner is not self._owner or bundle not in self._bundles:
            raise InputError(f"{method} yielded a hypothesis that is in none of its grids")
        numbers = [child._number for child in children]
        self._kept.add((rule._position, *numbers))
        return self._search.keep(rule._position, numbers)

    def close(self) -> None:
        self.scorer._thread = None


def _word_count(count: int, side: str) -> int:
    return min(at_least(0, count, side), MAX_ORDER)


class CellStrategy(Protocol):
    """Fills one cell. If it has a `beam`, search takes at most that many hypotheses from it."""

    def fill(self, grids: Sequence[Grid], scorer: Scorer, /) -> Iterable[Hypothesis]:
        """Chooses a cell's hypotheses.

        Parameters
        ----------
        grids : sequence of Grid
            The cell's rules, with their children's beams.
        scorer : Scorer
            It serves only this call.

        Returns
        -------
        iterable of Hypothesis
            From `scorer.combine`, each once and the most promising first.
        """
