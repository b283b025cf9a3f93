"""Edges that were cut into pieces, because their children's variants would have multiplied."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count

from lmsearch._fast.forest import PIECE_LABEL
from lmsearch.forest.derivation import RuleRecord, StepRecord

Records = tuple[tuple[StepRecord, ...], tuple[RuleRecord, ...]]


def spliced(steps: Sequence[StepRecord], rules: Sequence[RuleRecord]) -> Records:
    """A derivation's records, in preorder, with each piece put back into its edge."""
    whole: list[tuple[StepRecord, RuleRecord]] = []
    for step, rule in zip(reversed(steps), reversed(rules), strict=True):
        # A piece is the start of its edge, so it comes straight after that edge's own record.
        if whole and whole[-1][0][2] == PIECE_LABEL and step[0] and isinstance(step[0][0], int):
            step, rule = _joined(*whole.pop(), step, rule)
        whole.append((step, rule))
    return tuple(step for step, _ in reversed(whole)), tuple(rule for _, rule in reversed(whole))


def _joined(
    piece: StepRecord, piece_rule: RuleRecord, step: StepRecord, rule: RuleRecord
) -> tuple[StepRecord, RuleRecord]:
    gaps, features = count(), Counter[str]()
    items: Iterable[object] = (*piece[0], *step[0][1:])
    target = tuple(next(gaps) if isinstance(item, int) else item for item in items)
    for some in (rule[2], piece_rule[2]):
        features.update(some)
    return (target, *step[1:]), (*rule[:2], dict(features))  # type: ignore[return-value]
