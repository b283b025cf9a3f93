"""Grammars of several tables, each a layer with its own features and limits."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace

from lmsearch._fast.core import Lines
from lmsearch._fast.forest import RuleRanking, RuleTable
from lmsearch._fast.scfg import GrammarIndex, keep_best_rules
from lmsearch.forest.conventions import ConventionsName
from lmsearch.scfg.dialects import Style
from lmsearch.scfg.loading import Layer, Rules, has_tree_rules, read_rules, seal, warn


@dataclass(frozen=True)
class Table:
    open: Callable[[], AbstractContextManager[Lines]]
    style: Style
    max_span: int
    most_translations: int = 0  # Of one source side, or 0 for all.


def no_rules(goal: str, copy_labels: Sequence[str]) -> Rules:
    """What the first table is added to. `copy_labels` are those of words passed through."""
    return Rules((), tuple(copy_labels), frozenset(), None, goal, copy_labels[0])


def next_index(rules: Rules) -> GrammarIndex:
    return rules.layers[-1].index.new_layer() if rules.layers else GrammarIndex()


def with_table(rules: Rules, table: Table, format: ConventionsName) -> Rules:
    index = next_index(rules)
    with table.open() as lines:
        if has_tree_rules(lines, format):
            next(lines)
            raise lines.error("this is a tree-to-string rule, which needs formalism=t2s")
        read_rules(lines, index, format, table.style)
    if not len(index):
        warn(f"{lines.path} has no rules")
    if index.has_demands:
        warn(f"{lines.path}: as in Moses's in-memory table, source labels bar no rule")
    return with_index(rules, index, table.max_span)


def with_index(rules: Rules, index: GrammarIndex, max_span: int = 0) -> Rules:
    """Seals one from `next_index`."""
    seal(index, rules.labels)
    return replace(
        rules,
        layers=(*rules.layers, Layer(index, len(index), max_span)),
        labels=tuple(dict.fromkeys([*rules.labels, *index.rule_labels(glue=False)])),
        gap_labels=rules.gap_labels | index.gap_labels(),
    )


def settle(layer: Layer, table: Table, rank: Callable[[RuleTable], RuleRanking]) -> None:
    """Applies what has to wait for the models, before the layer's first parse."""
    if table.most_translations:
        most = min(table.most_translations, len(layer.index))
        keep_best_rules(layer.index, rank(layer.index.table), most)
    layer.index.drop_demands()
