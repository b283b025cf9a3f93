"""Hierarchical rules, extracted for the sentences at hand."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import cast

from lmsearch._fast.scfg import GrammarIndex
from lmsearch._fast.training import (
    MAX_SPAN,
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
from lmsearch.translating.frontends import GrammarFrontend, Reading


class HierarchicalRules:
    def __init__(self, index: Index, limits: Limits) -> None:
        self._bitext, self._limits = Bitext(index.source, index.target, index.lexicon), limits
        self._suffixes = Suffixes(index.source.words, index.suffixes)

    def patterns(self, reading: Reading, limits: Limits | None = None) -> list[bytes]:
        return list_cores(self._bitext, cast(Sequence[str], reading.words), limits or self._limits)

    def heading(self) -> bytes:
        return span_note(self._limits.max_span).encode()

    def text(self, patterns: list[bytes]) -> tuple[bytes, int]:
        return format_rules(self._extract(patterns))

    def forests(self, readings: Sequence[Reading], span: int | None, threads: int) -> list[Forest]:
        """They share one grammar, so each rule is extracted, stored and scored once."""
        index, workers = GrammarIndex(), workers_for(threads)
        span = span or self._limits.max_span
        limits = replace(self._limits, max_span=min(span, MAX_SPAN))
        patterns = unseen(self.patterns(reading, limits) for reading in readings)
        for found in map_ahead(self._extract, patterns, workers):
            file_rules(found, index)
        return GrammarFrontend(grammar_of(index)).forests(readings, span, threads)

    def _extract(self, patterns: list[bytes]) -> Extracted:
        return CoreRules(self._bitext, self._suffixes, self._limits).extract(patterns)


def unseen(lists: Iterable[list[bytes]]) -> Iterable[list[bytes]]:
    """Each list, less the patterns of those before it."""
    seen: set[bytes] = set()
    for patterns in lists:
        yield [pattern for pattern in patterns if pattern not in seen]
        seen.update(patterns)
