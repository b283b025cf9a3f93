"""The outcome of a search."""

import operator
from collections.abc import Iterator
from dataclasses import astuple, dataclass, replace
from itertools import islice
from typing import Any

from lmsearch._util.caching import cached_property
from lmsearch._util.checks import at_least
from lmsearch.errors import LimitError
from lmsearch.forest.derivation import Derivation, Derivations
from lmsearch.forest.forest import Forest
from lmsearch.forest.posteriors import Posteriors
from lmsearch.search.consensus import most_agreed
from lmsearch.search.rescored import rescored_forest
from lmsearch.search.session import Session

MAX_KBEST = 1_000_000


@dataclass(frozen=True)
class Stats:
    """The work that a search did.

    Parameters
    ----------
    pops : int
        Hypotheses that entered a beam, recombined ones included.
    recombinations : int
        Those that merged with another.
    queries : int
        N-grams looked up in the model. A search asks for each only once.
    seconds : float
        Of search alone.
    """

    pops: int
    recombinations: int
    queries: int
    seconds: float


class Result:
    """The searched forest, which reading never changes.

    It holds the search's memory; the derivations from it do not.

    Attributes
    ----------
    search : search
        The one that ran, with its settings.
    exact : bool
        True only if nothing was pruned, so that `best` is the optimum.
    stats : Stats
        The work that it took.
    """

    def __init__(self, session: Session, goal: int | None) -> None:
        self._session, self._goal = session, goal
        self.search: Any = None
        space = session.space
        self.exact: bool = not space.has_pruned
        self.stats = Stats(
            space.beams.pops, space.beams.recombinations, space.scorer.queries, session.seconds
        )

    def __repr__(self) -> str:
        if self.best is None:
            return "<Result with no derivation>"
        return f"<Result {self.best.text!r} scoring {self.best.score:.4f}>"

    @property
    def best(self) -> Derivation | None:
        """The best derivation found, or None if there is none."""
        return self._best and replace(self._best, features=dict(self._best.features))

    @cached_property
    def _best(self) -> Derivation | None:
        return next(self.derivations(), None)

    def derivations(self, *, unique: bool = False) -> Iterator[Derivation]:
        """Finds derivations as they are asked for.

        Parameters
        ----------
        unique : bool
            Whether to give only the best derivation of each string.

        Returns
        -------
        iterator of Derivation
            Best first.
        """
        return self._derivations(unique)

    def kbest(self, k: int, unique: bool = False) -> list[Derivation]:
        """Lists the best derivations.

        Parameters
        ----------
        k : int
            How many. A search keeps few strings unless `decode` is given `kbest`.
        unique : bool
            Whether to give only the best derivation of each string.

        Returns
        -------
        list of Derivation
            The first `k` of `derivations`, or all if there are fewer.
        """
        return Derivations(islice(self.derivations(unique=unique), check_list_size(k)))

    def to_forest(self) -> Forest:
        """Makes a forest of all that was searched.

        Returns
        -------
        Forest
            Every feature is on its edges, so it needs no model.
        """
        return self._to_forest()

    def mbr(self, k: int = 100, *, scale: float = 1.0) -> Derivation | None:
        """Chooses by minimum Bayes risk.

        Parameters
        ----------
        k : int
            How many of the best strings are candidates.
        scale : float
            As for `Posteriors`.

        Returns
        -------
        Derivation or None
            The one whose BLEU is highest against the expected n-gram counts of all that was
            searched.
        """
        return self._mbr(at_least(1, k, "k"), scale)

    # What a view of another result replaces.

    def _derivations(self, unique: bool) -> Iterator[Derivation]:
        return iter(()) if self._goal is None else self._session.derivations(self._goal, unique)

    def _to_forest(self) -> Forest:
        return rescored_forest(self._session, self._goal)

    def _mbr(self, k: int, scale: float) -> Derivation | None:
        candidates, forest = self.kbest(k, unique=True), self.to_forest()
        posteriors = Posteriors(forest, self._session.scoring.weights, scale)
        return most_agreed(candidates, forest, posteriors) if candidates else None


def check_list_size(k: int) -> int:
    if at_least(0, k, "k") > MAX_KBEST:
        raise LimitError(f"a k-best list holds at most {MAX_KBEST:,} derivations, not {k:,}")
    return k


def session_of(result: Result) -> Session:
    return result._session


def is_empty(result: Result) -> bool:
    """Like `result.best is None`, but it reads out no derivation."""
    return result._goal is None


def result_at(session: Session, root: int) -> Result:
    """Takes a filled cell's hypotheses as whole sentences."""
    with session.turn():
        goal = session.space.finish(root)
    return Result(session, goal)


def holds_strings(result: Result, count: int) -> bool:
    return result._goal is not None and result._session.has_strings(result._goal, count)


def following(first: Result, second: Result) -> Result:
    """The second, with the work of both as its stats."""
    second.stats = Stats(*map(operator.add, astuple(first.stats), astuple(second.stats)))
    return second
