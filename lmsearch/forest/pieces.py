"""Cells that a derivation does not show.

A *piece* holds the start of an edge whose children's variants would have multiplied. At the root, a
cell with that label only wraps another, to give whole sentences some features.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count
from typing import TypeVar

from lmsearch._fast.forest import PIECE_LABEL
from lmsearch.forest.derivation import RuleRecord, StepRecord

Child = TypeVar("Child")
Records = tuple[tuple[StepRecord, ...], tuple[RuleRecord, ...]]


def spliced(steps: Sequence[StepRecord], rules: Sequence[RuleRecord]) -> Records:
    """A derivation's records, in preorder, with each piece put back into its edge."""
    whole: list[tuple[StepRecord, RuleRecord]] = []
    for step, rule in zip(reversed(steps), reversed(rules), strict=True):
        # A piece is the start of its edge, so it comes straight after that edge's own record.
        if whole and whole[-1][0][2] == PIECE_LABEL and step[0] and isinstance(step[0][0], int):
            step, rule = _joined(*whole.pop(), step, rule)
        whole.append((step, rule))
    if whole[-1][0][2] == PIECE_LABEL and whole[-1][0][0] == (0,):
        (_, wrapper), (step, rule) = whole.pop(), whole.pop()
        whole.append((step, (*rule[:2], _summed(rule, wrapper))))
    return tuple(step for step, _ in reversed(whole)), tuple(rule for _, rule in reversed(whole))


def take_children(target: Iterable[object], finished: list[Child]) -> tuple[Child, ...]:
    """By gap. For records in reverse preorder, which leave the first in the output last."""
    by_gap = {item: finished.pop() for item in target if isinstance(item, int)}
    return tuple(by_gap[gap] for gap in range(len(by_gap)))


def _joined(
    piece: StepRecord, piece_rule: RuleRecord, step: StepRecord, rule: RuleRecord
) -> tuple[StepRecord, RuleRecord]:
    gaps = count()
    target = tuple(next(gaps) if isinstance(i, int) else i for i in (*piece[0], *step[0][1:]))
    return (target, *step[1:]), (*rule[:2], _summed(rule, piece_rule))


def _summed(one: RuleRecord, other: RuleRecord) -> dict[str, float]:
    features = Counter(one[2])
    features.update(other[2])
    return dict(features)
