"""A beam as a tree, each node of which reveals more boundary words than its parent."""

from collections.abc import Hashable, Sequence

from lmsearch._util.caching import cached_property
from lmsearch.seams import Hypothesis, Revealed

END = None  # Follows the last word of a right state.


class StateTree:
    """A node of the tree that incremental search makes of a beam.

    Parameters
    ----------
    members : sequence of Hypothesis
        Those below it, best first.
    is_root : bool
        The root reveals nothing.
    """

    def __init__(self, members: Sequence[Hypothesis], *, is_root: bool = True) -> None:
        self.members = members
        self.best = members[0]
        self.is_leaf = len(members) == 1 and not is_root
        left = 0 if is_root else shared_length([left_side(member) for member in members])
        right = 0 if is_root else shared_length([right_side(member) for member in members])
        self.revealed = Revealed(self.best, left, right)
        """All that the members share."""

    @property
    def words(self) -> tuple[int, int]:
        """How many words are revealed on the left and on the right."""
        _, left, right = self.revealed
        return min(left, len(self.best.state.left)), min(right, len(self.best.state.right))

    @property
    def complete(self) -> tuple[bool, bool]:
        """Whether the left and the right side are known to have no more words."""
        _, left, right = self.revealed
        return left > len(self.best.state.left), right > len(self.best.state.right)

    @cached_property
    def children(self) -> list["StateTree"]:
        """The members grouped by one more word, best first. Made only when search asks."""
        groups: dict[Hashable, list[Hypothesis]] = {}
        for member in () if self.is_leaf else self.members:
            groups.setdefault(self._next_symbol(member), []).append(member)
        return [StateTree(group, is_root=False) for group in groups.values()]

    def _next_symbol(self, member: Hypothesis) -> Hashable:
        """The sides take turns, for as long as both have words to reveal."""
        (left_words, right_words), (left_complete, right_complete) = self.words, self.complete
        if not left_complete and (left_words <= right_words or right_complete):
            return left_side(member)[left_words]
        return member if right_complete else right_side(member)[right_words]


def left_side(hypothesis: Hypothesis) -> tuple[Hashable, ...]:
    """From the outside in: the words, and then what follows them."""
    state = hypothesis.state
    return (*state.left, (state.closed, state.anchored))


def right_side(hypothesis: Hypothesis) -> tuple[Hashable, ...]:
    return (*reversed(hypothesis.state.right), END)


def shared_length(sides: Sequence[Sequence[Hashable]]) -> int:
    differing = (n for n, symbols in enumerate(zip(*sides, strict=False)) if len(set(symbols)) > 1)
    return next(differing, len(sides[0]))
