"""Terminology: where a source phrase occurs, only a rule for its translation may cover it."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from lmsearch._util.files import StrPath, read_lines
from lmsearch._util.tokens import words_of
from lmsearch.automata.conditions import Condition, Glossary, Required, Words
from lmsearch.automata.target import Target, checked_phrases, target_of
from lmsearch.errors import InputError
from lmsearch.forest.contents import SpanRule
from lmsearch.forest.forest import Forest, contents_of
from lmsearch.forest.span_rules import with_span_rules

Entries = dict[Words, tuple[Words, ...]]


def glossary(terms: Mapping[str, str | Iterable[str]] | StrPath) -> Target:
    """Each source phrase that a sentence holds must be translated as it says.

    The sentence gets a rule for each, so the grammar need not know them. Where source phrases
    overlap, the leftmost counts, and of those the longest.

    Parameters
    ----------
    terms : mapping or path
        By source phrase, its translation or several to choose from. A file has a source phrase, a
        tab and a translation on each line, and more columns or lines give more translations.

    Returns
    -------
    Target
        For any number of sentences.
    """
    entries: Entries = {}
    if isinstance(terms, Mapping):
        for source, given in terms.items():
            if not isinstance(given, Iterable):
                raise TypeError(f"the term {source!r} needs a phrase or several, not {given!r}")
            _add(entries, source, [given] if isinstance(given, str) else given)
    elif isinstance(terms, str | os.PathLike):
        _read(entries, terms)
    else:
        raise TypeError(f"expected a mapping of phrases or a file's path, not {terms!r}")
    return target_of([Glossary(entries, max(map(len, entries), default=0))])


def _add(entries: Entries, source: str, translations: Iterable[str]) -> None:
    words, *phrases = checked_phrases([source, *translations])
    if not phrases:
        raise InputError(f"the term {source!r} has no translation")
    entries[words] = tuple(dict.fromkeys([*entries.get(words, ()), *phrases]))


def _read(entries: Entries, path: StrPath) -> None:
    with read_lines(path) as lines:
        for line in filter(str.strip, lines):
            source, *others = map(_unquoted, line.split("\t"))
            translations = list(filter(None, others))  # A spreadsheet pads its short rows.
            if not source or not translations:
                raise lines.unexpected("a source phrase, a tab and its translation")
            _add(entries, source, translations)


def _unquoted(field: str) -> str:
    """As a spreadsheet quotes. A quote that is a word has a space beside it."""
    found = re.fullmatch(r'"(?! )(.+)(?<! )"', field.strip())
    return found[1].replace('""', '"') if found else field.strip()


def with_terms(forest: Forest, conditions: Sequence[Condition]) -> tuple[Forest, list[Condition]]:
    """The forest with the glossaries' rules, and the conditions with their terms for them."""
    glossaries = [condition for condition in conditions if isinstance(condition, Glossary)]
    others: list[Condition] = [c for c in conditions if not isinstance(c, Glossary)]
    if not glossaries:
        return forest, others
    source = contents_of(forest).source
    if not isinstance(source, str):
        raise InputError("a glossary needs a sentence, as the input or as `forest.source`")
    rules = list(_rules_in(words_of(source), glossaries))
    terms = dict.fromkeys(Required(rule.targets) for rule in rules)
    return with_span_rules(forest, rules), [*others, *terms]


def _rules_in(words: Words, glossaries: Sequence[Glossary]) -> Iterator[SpanRule]:
    """Of two glossaries with the same source phrase, the later counts."""
    start, longest = 0, max(glossary.longest for glossary in glossaries)
    while start < len(words):
        phrases = (words[start:stop] for stop in range(min(start + longest, len(words)), start, -1))
        entries = [glossary.entries for glossary in reversed(glossaries)]
        rules = (SpanRule(start, p, some[p]) for p in phrases for some in entries if p in some)
        if rule := next(rules, None):
            yield rule
        start += len(rule.source) if rule else 1
