"""Reads the files of a synchronous grammar, and adds its glue."""

import re
import warnings
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from lmsearch._fast.core import Lines
from lmsearch._fast.scfg import GrammarIndex
from lmsearch._util.caching import cached_property
from lmsearch._util.checks import stacklevel_of_caller
from lmsearch._util.digests import digest_of
from lmsearch._util.files import StrPath, read_lines
from lmsearch.errors import DataWarning, FormatError
from lmsearch.forest.contents import SharedRules
from lmsearch.forest.conventions import ConventionsName
from lmsearch.scfg.dialects import DIALECTS, Copying, Glue, Style
from lmsearch.scfg.extracted import is_extracted, read_max_span
from lmsearch.scfg.tree_to_string import TreeRules

SHOWN_LABELS = 6  # Of a cycle.

_UNREAD = "what follows the features is ignored, unless it is an alignment such as 0-0 1-2"
_TREE_RULE = re.compile(r"\(\S+ .*?\)\s+\|\|\|")


@dataclass(frozen=True)
class Options:
    format: ConventionsName
    glue: bool | StrPath
    goal: str | None
    default_label: str | None
    pass_through: bool
    copying: Copying | None = None  # In place of the dialect's.
    takes_any_goal: bool = False
    declared: tuple[str, ...] = ()  # Features that may have weights, though no rule has them.


class Layer:
    """A sealed index, which any number of grammars can share."""

    def __init__(self, index: GrammarIndex, size: int, max_span: int | None = None) -> None:
        self.index, self.shared = index, SharedRules(index.table)
        self.size = size  # Without the glue.
        self.max_span = max_span  # That of a configuration's table.

    @cached_property
    def digest(self) -> str:
        return digest_of([self.index, self.max_span])

    def __reduce__(self) -> tuple[object, ...]:
        return Layer, (self.index, self.size, self.max_span)


@dataclass(frozen=True)
class Rules:
    """A grammar as it was loaded, and then any rules that have been added to it."""

    layers: tuple[Layer, ...]
    labels: tuple[str, ...]  # These three leave out any glue that was generated.
    gap_labels: frozenset[str]
    final_label: str | None
    goal: str
    default_label: str
    max_span: int = 0  # The longest that any of its files asks for, if one does.

    @property
    def size(self) -> int:
        return sum(layer.size for layer in self.layers)

    @property
    def has_demands(self) -> bool:
        return any(layer.index.has_demands for layer in self.layers)

    def has_label(self, label: str) -> bool:
        return self.layers[-1].index.has_label(label)


def read_grammar(
    files: Iterable[AbstractContextManager[Lines]],
    options: Options,
    base: Rules | TreeRules | None = None,
) -> Rules | TreeRules:
    """The rules of some files, after those of `base`, which is left as it is."""
    earlier = base if isinstance(base, Rules) else None
    index, size = _index_over(earlier)
    glue_size = len(index) - size
    tree_rules = base.for_more() if isinstance(base, TreeRules) else TreeRules()
    max_span = earlier.max_span if earlier else 0
    for file in files:
        with file as lines:
            if has_tree_rules(lines, options.format):
                tree_rules.needs_binary_trees |= is_extracted(lines)
                tree_rules.read(lines)
            else:
                max_span = max(max_span, read_max_span(lines))
                read_rules(lines, index, options.format, DIALECTS[options.format].rules)
            if tree_rules.size and (len(index) > glue_size or (earlier and earlier.size)):
                raise lines.error("tree-to-string rules cannot share a grammar with other rules")
    if tree_rules.size:
        return tree_rules
    top = Layer(index, len(index) - glue_size)
    if options.glue is True:
        index.drop_glue()  # New labels can call for other glue.
    elif options.glue and base is None:
        _read_glue(options.glue, index, options)
    return replace(_finish(top, earlier, options), max_span=max_span)


def rules_of(index: GrammarIndex, options: Options) -> Rules:
    """Glues and seals an index that the caller has filled."""
    return _finish(Layer(index, len(index)), None, options)


def _index_over(earlier: Rules | None) -> tuple[GrammarIndex, int]:
    """Where new rules go, and how many it has. The grammar that was loaded is never copied."""
    if earlier is None:
        return GrammarIndex(), 0
    loaded, *added = earlier.layers
    return (added[0].index.clone(), added[0].size) if added else (loaded.index.new_layer(), 0)


def has_tree_rules(lines: Lines, format: ConventionsName) -> bool:
    """Reads past any comments, up to the first rule."""
    while (first := (lines.peek() or "").lstrip()).startswith("#"):
        if format == "moses" and "|||" in first:  # A rule for the word "#".
            break
        next(lines)
    if format != "cdec" and _TREE_RULE.match(first):
        next(lines)
        raise lines.error("this is one of cdec's tree-to-string rules; use --format cdec")
    return format == "cdec" and first.startswith("(")


def read_rules(lines: Lines, index: GrammarIndex, format: ConventionsName, style: Style) -> None:
    reader = DIALECTS[format].reader(lines, index, style)
    reader.read()
    for line, cause in [
        (reader.unread_line, _UNREAD),
        (reader.skipped_line, "as in Moses, a rule whose source side is one gap is never used"),
    ]:
        if line:
            warn(f"{lines.path}, line {line}: {cause}")


def warn(message: str) -> None:
    warnings.warn(message, DataWarning, stacklevel=stacklevel_of_caller())


def _read_glue(path: StrPath, index: GrammarIndex, options: Options) -> None:
    with read_lines(path) as lines:
        read_rules(lines, index, options.format, DIALECTS[options.format].glue)
    if options.format == "cdec" and index.has_word("<s>"):
        message = f"{lines.path}: glue with <s> is Joshua's; use --format joshua"
        warnings.warn(message, DataWarning, stacklevel=2)


def _finish(top: Layer, earlier: Rules | None, options: Options) -> Rules:
    dialect, index = DIALECTS[options.format], top.index
    earlier = earlier or Rules((), (), frozenset(), None, "", "")
    labels = tuple(dict.fromkeys([*earlier.labels, *index.rule_labels(glue=False)]))
    gap_labels = earlier.gap_labels | index.gap_labels()
    final_label = earlier.final_label or index.final_label(glue=True)
    goal = final_label or dialect.goal
    if options.format == "moses" and options.glue is True and set(labels) - {"X"}:
        goal = "Q"
        while goal in labels:
            goal += "Q"
    goal = options.goal or goal
    has_own_label = options.format == "joshua" and "OOV" in gap_labels
    default_label = options.default_label or ("OOV" if has_own_label else "X")
    glue = Glue(index, goal, dialect.piece, dialect.glue.count)
    if options.glue is True and dialect.has_markers:
        glue.add_with_markers(default_label, labels)
    elif options.glue is True:
        glue.add_without_markers(default_label, is_movable=goal in gap_labels)
    seal(index, [default_label])
    return Rules((*earlier.layers[:1], top), labels, gap_labels, final_label, goal, default_label)


def seal(index: GrammarIndex, labels: Iterable[str]) -> None:
    """`labels` are those that the index must know, even if none of its rules has them."""
    index.seal([*labels, *_rank_labels(index)])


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
        raise FormatError(path, line, f"unary rules form a cycle: {_shown(cycle)}") from None


def _shown(cycle: list[str]) -> str:
    labels = [f"{label:.40}" for label in cycle]
    if len(labels) > SHOWN_LABELS + 2:
        labels[SHOWN_LABELS:-1] = [f"{len(labels) - SHOWN_LABELS - 1:,} more"]
    return " -> ".join(labels)
