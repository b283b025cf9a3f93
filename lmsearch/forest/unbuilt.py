"""A forest whose edges are still in a grammar, so that a search can build only those it wants."""

import threading
from dataclasses import dataclass, field
from typing import Any, Protocol
from weakref import WeakKeyDictionary

from lmsearch._fast.outline import Outline
from lmsearch._fast.rule_scores import RuleScores
from lmsearch._fast.rules import RuleTable


@dataclass(frozen=True)
class SharedRules:
    """A grammar's rules, and by model the estimates that searches have made of them."""

    table: RuleTable
    estimates: WeakKeyDictionary[Any, tuple[object, RuleScores]] = field(
        default_factory=WeakKeyDictionary
    )
    lock: threading.RLock = field(default_factory=threading.RLock)


class Unbuilt(Protocol):
    @property
    def rules(self) -> SharedRules: ...

    @property
    def is_parsed(self) -> bool:
        """Whether `outline` is ready, and `narrow_outline` is the same."""

    def outline(self) -> Outline:
        """Of every derivation."""

    def narrow_outline(self, estimates: RuleScores, most_labels: int) -> Outline:
        """Of the derivations that use only each span's best labels, unless there are none."""
