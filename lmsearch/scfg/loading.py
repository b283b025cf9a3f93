"""Reads the files of a synchronous grammar, and adds its glue."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from lmsearch._fast.core import Lines
from lmsearch._fast.scfg import GrammarIndex
from lmsearch._util.files import StrPath, read_lines
from lmsearch.errors import DataWarning, FormatError
from lmsearch.forest.contents import SharedRules
from lmsearch.forest.conventions import ConventionsName
from lmsearch.scfg.dialects import DIALECTS, add_glue
from lmsearch.scfg.tree_to_string import TreeRules

_TREE_RULE = re.compile(r"\(\S+ .*?\)\s+\|\|\|")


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
    size: int  # Without the glue.
    labels: int
    goal: str
    default_label: str
    shared: SharedRules = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "shared", SharedRules(self.index.table))

    def __reduce__(self) -> tuple[object, ...]:
        return Rules, (self.index, self.size, self.labels, self.goal, self.default_label)

    def has_label(self, label: str) -> bool:
        return self.index.has_label(label)


def read_grammar(
    paths: Sequence[StrPath], options: Options, base: Rules | TreeRules | None = None
) -> Rules | TreeRules:
    """The rules of some files, after those of `base`, which is left as it is."""
    index = base.index.clone() if isinstance(base, Rules) else GrammarIndex()
    glue_size = len(index) - base.size if isinstance(base, Rules) else 0
    tree_rules = base.copy() if isinstance(base, TreeRules) else TreeRules()
    for path in paths:
        with read_lines(path) as lines:
            if _has_tree_rules(lines, options):
                tree_rules.read(lines)
            else:
                DIALECTS[options.format].reader(lines, index, False).read()
            if tree_rules.size and len(index) > glue_size:
                raise lines.error("tree-to-string rules cannot share a grammar with other rules")
    if tree_rules.size:
        return tree_rules
    size = len(index) - glue_size
    if options.glue is True:
        index.drop_glue()  # New labels can call for other glue.
    elif options.glue and base is None:
        _read_glue(options.glue, index, options)
    return _finish(index, options, size)


def _has_tree_rules(lines: Lines, options: Options) -> bool:
    while (first := (lines.peek() or "").lstrip()).startswith("#"):
        if options.format == "moses" and "|||" in first:  # A rule for the word "#".
            break
        next(lines)
    if options.format != "cdec" and _TREE_RULE.match(first):
        next(lines)
        raise lines.error("this is one of cdec's tree-to-string rules; use --format cdec")
    return options.format == "cdec" and first.startswith("(")


def _read_glue(path: StrPath, index: GrammarIndex, options: Options) -> None:
    with read_lines(path) as lines:
        DIALECTS[options.format].reader(lines, index, True).read()
    if options.format == "cdec" and index.has_word("<s>"):
        message = f"{lines.path}: glue with <s> is Joshua's; use --format joshua"
        warnings.warn(message, DataWarning, stacklevel=2)


def _finish(index: GrammarIndex, options: Options, size: int) -> Rules:
    dialect, labels = DIALECTS[options.format], index.rule_labels(glue=False)
    goal = index.final_label() or dialect.goal
    if options.format == "moses" and options.glue is True and set(labels) - {"X"}:
        goal = "Q"
        while goal in labels:
            goal += "Q"
    goal = options.goal or goal
    has_own_label = options.format == "joshua" and "OOV" in index.gap_labels()
    default_label = options.default_label or ("OOV" if has_own_label else "X")
    if options.glue is True:
        add_glue(index, dialect, goal, default_label)
    index.seal([default_label, *_rank_labels(index)])
    return Rules(index, size, len(labels), goal, default_label)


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
