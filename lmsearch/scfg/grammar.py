"""A synchronous grammar, which turns a sentence into a forest of its translations."""

from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from lmsearch._fast.cdec_rules import read_cdec_rules
from lmsearch._fast.grammar import GrammarIndex
from lmsearch._fast.parse_forest import parse_words
from lmsearch.checks import at_least
from lmsearch.errors import FormatError, LimitError
from lmsearch.files import StrPath, read_lines
from lmsearch.forest.edges import Edge
from lmsearch.forest.forest import Forest
from lmsearch.tokens import BOS, Sentence, checked_word, words_of

DEFAULT_MAX_SPAN = 10
MAX_SENTENCE_WORDS = 1000


class Grammar:
    """Rules with glue and pass-through, from `Grammar.load`. Threads can share one."""

    _index: GrammarIndex
    _size: int
    _goal: str
    _pass_through_label: str | None

    def __init__(self) -> None:
        raise TypeError("use Grammar.load(path)")

    def __len__(self) -> int:
        """How many rules the file held."""
        return self._size

    def __repr__(self) -> str:
        return f"<Grammar of {len(self):,} rules>"

    @classmethod
    def load(
        cls,
        path: StrPath,
        *,
        goal: str = "S",
        default_label: str = "X",
        glue: bool = True,
        pass_through: bool = True,
    ) -> "Grammar":
        """Reads rules in cdec's format.

        `glue` lets a sentence be any row of `default_label` constituents, and `pass_through` lets
        any word be one that translates as itself.
        """
        goal, default_label = checked_word(goal), checked_word(default_label)
        index = GrammarIndex()
        with read_lines(path) as lines:
            read_cdec_rules(lines, index)
        grammar = cls.__new__(cls)
        grammar._index, grammar._size, grammar._goal = index, len(index), goal
        grammar._pass_through_label = default_label if pass_through else None
        if glue:
            _add_glue(index, goal, default_label)
        index.seal([default_label, *_rank_labels(index, lines.path)])
        return grammar

    def parse(self, sentence: Sentence, max_span: int | None = DEFAULT_MAX_SPAN) -> Forest:
        """All translations of a sentence. With no parse, the forest's root has no edges.

        `max_span` is the most source words that a rule other than glue may cover.
        """
        words = words_of(sentence)
        if len(words) > MAX_SENTENCE_WORDS:
            raise LimitError(
                f"the sentence has {len(words):,} words, over the limit of {MAX_SENTENCE_WORDS:,}"
            )
        span = (
            len(words) if max_span is None else min(at_least(1, max_span, "max_span"), len(words))
        )
        graph = parse_words(self._index, words, span, self._goal, self._pass_through_label)
        forest = Forest._of(graph)
        if not len(graph):
            forest.add([] if words else [Edge([])], label=self._goal, span=(0, len(words)))
        return forest


def _add_glue(index: GrammarIndex, goal: str, label: str) -> None:
    # Unless a rule can move it, glue starts the sentence. Saying so early collapses left state.
    start = () if index.has_gap(goal) or goal == label else (BOS,)
    if goal != label:
        index.add_glue(goal, [label], (*start, 0), {})
    index.add_glue(goal, [goal, label], (0, 1), {"Glue": 1.0})


def _rank_labels(index: GrammarIndex, path: str) -> list[str]:
    """The labels of unary rules, each after those that it can be made from."""
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for label, gap in index.unary_rules:
        sorter.add(label, gap)
    try:
        return list(sorter.static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        line = max(index.unary_rules[rule] or 0 for rule in pairwise(cycle))
        raise FormatError(path, line, f"unary rules form a cycle: {' -> '.join(cycle)}") from None
