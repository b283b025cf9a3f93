"""The outcome of a search."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from lmsearch._util.checks import at_least
from lmsearch.errors import LimitError
from lmsearch.forest.derivation import Derivation
from lmsearch.search.session import Session

MAX_KBEST = 1_000_000


@dataclass(frozen=True)
class Stats:
    """The work that a search did."""

    pops: int
    """Hypotheses that entered a beam, recombined ones included."""
    recombinations: int
    queries: int
    """N-grams looked up in the model. A search asks for each only once."""
    seconds: float


class Result:
    """The searched forest. It holds the search's memory; the derivations from it do not."""

    def __init__(self, session: Session, root: int) -> None:
        self._session = session
        space = session.space
        with session.turn():
            self._goal = space.finish(root)
        self.stats = Stats(
            space.beams.pops, space.beams.recombinations, space.scorer.queries, session.seconds
        )

    def __repr__(self) -> str:
        if self.best is None:
            return "<Result with no derivation>"
        return f"<Result {self.best.text!r} scoring {self.best.score:.4f}>"

    @cached_property
    def best(self) -> Derivation | None:
        """The best derivation found, or None if the forest has none."""
        return next(self.derivations(), None)

    def derivations(self, *, unique: bool = False) -> Iterator[Derivation]:
        """Derivations, best first, each found when it is asked for.

        With `unique`, only the best derivation of each string.
        """
        return iter(()) if self._goal is None else self._session.derivations(self._goal, unique)

    def kbest(self, k: int, unique: bool = False) -> list[Derivation]:
        """The first `k` of `derivations`, or all if there are fewer."""
        return list(islice(self.derivations(unique=unique), check_list_size(k)))


def check_list_size(k: int) -> int:
    if at_least(0, k, "k") > MAX_KBEST:
        raise LimitError(f"a k-best list holds at most {MAX_KBEST:,} derivations, not {k:,}")
    return k


def is_empty(result: Result) -> bool:
    """Like `result.best is None`, but it reads out no derivation."""
    return result._goal is None
