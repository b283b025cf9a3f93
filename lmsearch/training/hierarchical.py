"""Hierarchical rules, extracted for the sentences at hand."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lmsearch._fast.scfg import GrammarIndex
from lmsearch._fast.training import (
    Bitext,
    CoreRules,
    Extracted,
    Suffixes,
    file_rules,
    format_rules,
    list_cores,
)
from lmsearch._util.threads import map_ahead, workers_for
from lmsearch.forest.forest import Forest
from lmsearch.scfg.extracted import span_note
from lmsearch.scfg.grammar import grammar_of
from lmsearch.training.index import Index
from lmsearch.training.limits import Limits
from lmsearch.trees.tree import Tree


class Source(NamedTuple):
    words: Sequence[str]
    tree: Tree | None


class HierarchicalRules:
    def __init__(self, index: Index, limits: Limits) -> None:
        self._bitext, self._limits = Bitext(index.source, index.target, index.lexicon), limits
        self._suffixes = Suffixes(index.source.words, index.suffixes)

    def patterns(self, source: Source) -> list[bytes]:
        return list_cores(self._bitext, source.words, self._limits)

    def heading(self) -> bytes:
        return span_note(self._limits.max_span).encode()

    def text(self, patterns: list[bytes]) -> tuple[bytes, int]:
        return format_rules(self._extract(patterns))

    def forests(self, sources: Sequence[Source], threads: int) -> list[Forest]:
        """They share one grammar, so each rule is extracted, stored and scored once."""
        index, workers = GrammarIndex(), workers_for(threads)
        for found in map_ahead(self._extract, unseen(map(self.patterns, sources)), workers):
            file_rules(found, index)
        grammar, span = grammar_of(index), self._limits.max_span
        return list(
            map_ahead(lambda s: grammar.parse(s.words, span, tree=s.tree), sources, workers)
        )

    def _extract(self, patterns: list[bytes]) -> Extracted:
        return CoreRules(self._bitext, self._suffixes, self._limits).extract(patterns)


def unseen(lists: Iterable[list[bytes]]) -> Iterable[list[bytes]]:
    """Each list, less the patterns of those before it."""
    seen: set[bytes] = set()
    for patterns in lists:
        yield [pattern for pattern in patterns if pattern not in seen]
        seen.update(patterns)
