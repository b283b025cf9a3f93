"""Reads the files of a synchronous grammar, and adds its glue."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from lmsearch._fast.grammar import GrammarIndex
from lmsearch._fast.lines import Lines
from lmsearch.errors import DataWarning, FormatError
from lmsearch.files import StrPath, read_lines
from lmsearch.forest.conventions import ConventionsName
from lmsearch.forest.unbuilt import SharedRules
from lmsearch.scfg.dialects import DIALECTS, add_glue


@dataclass(frozen=True)
class Options:
    format: ConventionsName
    glue: bool | StrPath
    goal: str | None
    default_label: str | None
    pass_through: bool


@dataclass(frozen=True)
class Rules:
    """A sealed grammar."""

    index: GrammarIndex
    shared: SharedRules
    size: int  # Without the glue.
    labels: int
    goal: str
    default_label: str


def read_rules(lines: Lines, index: GrammarIndex, options: Options, glue: bool = False) -> None:
    DIALECTS[options.format].reader(lines, index, glue).read()
    if options.format == "cdec" and glue and index.has_word("<s>"):
        message = f"{lines.path}: glue with <s> is Joshua's; use --format joshua"
        warnings.warn(message, DataWarning, stacklevel=2)


def finish(index: GrammarIndex, options: Options) -> Rules:
    dialect, size = DIALECTS[options.format], len(index)
    labels, goal = index.rule_labels(glue=False), dialect.goal
    if not isinstance(options.glue, bool):
        with read_lines(options.glue) as lines:
            read_rules(lines, index, options, glue=True)
        goal = next(iter(index.rule_labels(glue=True)), goal) if dialect.has_markers else goal
    elif options.format == "moses" and options.glue and set(labels) - {"X"}:
        goal = "Q"
        while goal in labels:
            goal += "Q"
    goal = options.goal or goal
    has_own_label = options.format == "joshua" and "OOV" in index.gap_labels()
    default_label = options.default_label or ("OOV" if has_own_label else "X")
    if options.glue is True:
        add_glue(index, dialect, goal, default_label)
    index.seal([default_label, *_rank_labels(index)])
    return Rules(index, SharedRules(index.table), size, len(labels), goal, default_label)


def extended(rules: Rules, paths: Sequence[StrPath], options: Options) -> Rules | None:
    """A copy with more rules, or None if they call for other glue."""
    index, added = rules.index.clone(), GrammarIndex()
    for path in paths:
        for target in (index, added) if options.glue is True else (index,):
            with read_lines(path) as lines:
                read_rules(lines, target, options)
    glued = {rules.default_label, *rules.index.rule_labels(glue=False)}
    if rules.goal in added.gap_labels() or not glued.issuperset(added.rule_labels(glue=False)):
        return None
    index.seal([rules.default_label, *_rank_labels(index)])
    size = rules.size + len(index) - len(rules.index)
    return replace(rules, index=index, shared=SharedRules(index.table), size=size)


def _rank_labels(index: GrammarIndex) -> list[str]:
    """The labels of unary rules, each after those that it can be made from."""
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for label, gap in index.unary_rules:
        sorter.add(label, gap)
    try:
        return list(sorter.static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        path, line = max(filter(None, (index.unary_rules[rule] for rule in pairwise(cycle))))
        raise FormatError(path, line, f"unary rules form a cycle: {' -> '.join(cycle)}") from None
