"""What turns a translator's input into forests: a grammar, an indexed bitext or a configuration."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache, singledispatch
from typing import NamedTuple, Protocol

from lmsearch._util.threads import map_ahead, workers_for
from lmsearch._util.tokens import Sentence
from lmsearch.automata.conditions import Condition
from lmsearch.automata.target import Target, conditions_of, target_of, with_spelling
from lmsearch.errors import InputError
from lmsearch.forest.conventions import ConventionsName
from lmsearch.forest.forest import Forest
from lmsearch.lattices.lattice import Lattice
from lmsearch.scfg.grammar import Grammar, MaxSpan, format_of, has_target_word, words_to_translate
from lmsearch.scfg.markup import escaped, respelled, unescaped
from lmsearch.scfg.moses_input import has_tree, read_tree
from lmsearch.scfg.parsing import Constraint
from lmsearch.trees.tree import Tree, assemble


class SourceParser(Protocol):
    def parse_batch(self, sentences: Iterable[Sentence], /) -> Sequence[Tree | None]: ...


class Reading(NamedTuple):
    """One input, without its mark-up."""

    words: tuple[str, ...] | Lattice
    tree: Tree | None = None
    constraint: Constraint | None = None  # Unless the translator has one.
    grammar: Grammar | None = None  # With the rules that the input names.

    @property
    def source(self) -> str | Lattice:
        return self.words if isinstance(self.words, Lattice) else " ".join(self.words)


class Frontend(ABC):
    """Threads can share one."""

    format: ConventionsName = "cdec"
    absent: Collection[str] = ()  # Features that search computes, but its decoder would not have.
    parser: SourceParser | None = None

    def read(self, source: Sentence | Lattice) -> Reading:
        return Reading(source if isinstance(source, Lattice) else words_to_translate(source))

    @abstractmethod
    def forests(
        self, readings: Sequence[Reading], max_span: MaxSpan, threads: int
    ) -> list[Forest]: ...

    def printed(self, word: str) -> str:
        """A word of the output, as users spell it."""
        return unescaped(word) if self.format == "joshua" else word

    def spelt(self, word: str) -> str:
        """A word of the output, as the rules spell it."""
        return escaped(word) if self.format == "joshua" else word

    def spelt_target(self, target: Target | None) -> Target | None:
        if self.format != "joshua":
            return target
        return target_of(map(_escaped_condition, conditions_of(target)))

    def may_give(self, word: str) -> bool | None:
        """Whether some rule has a target word. None if it has no rules to tell by."""
        return None


class NoGrammar(Frontend):
    """For lattices that are only rescored, and for forests."""

    def __init__(self, format: ConventionsName = "cdec") -> None:
        self.format = format

    def read(self, source: Sentence | Lattice) -> Reading:
        if not isinstance(source, Lattice):
            raise InputError("with no grammar, a translator takes only lattices and forests")
        return Reading(source)

    def forests(self, readings: Sequence[Reading], max_span: MaxSpan, threads: int) -> list[Forest]:
        lattices = (words for words, *_ in readings if isinstance(words, Lattice))
        return [lattice.to_forest(conventions=self.format) for lattice in lattices]


class GrammarFrontend(Frontend):
    def __init__(self, grammar: Grammar) -> None:
        self.grammar, self.format = grammar, format_of(grammar)

    def read(self, source: Sentence | Lattice) -> Reading:
        if self.format == "moses" and isinstance(source, str) and has_tree(source):
            tree = read_tree(source)
            return Reading(tree.words if tree else (), tree, "soft")  # Moses bars no crossing.
        return super().read(source)

    def forests(self, readings: Sequence[Reading], max_span: MaxSpan, threads: int) -> list[Forest]:
        workers = workers_for(min(threads, len(readings)))
        return list(map_ahead(lambda reading: self._forest(reading, max_span), readings, workers))

    def may_give(self, word: str) -> bool | None:
        return has_target_word(self.grammar, word)

    def _forest(self, reading: Reading, max_span: MaxSpan) -> Forest:
        words, tree, constraint, grammar = reading
        if self.format == "joshua":
            words = (
                respelled(words, escaped)
                if isinstance(words, Lattice)
                else tuple(map(escaped, words))
            )
            tree = tree and assemble(map(escaped, tree.words), tree.tags, tree.brackets)
        chosen = self.grammar if grammar is None else grammar
        return chosen.parse(words, max_span, tree=tree, constraint=constraint)


@lru_cache(maxsize=4096)
def _escaped_condition(condition: Condition) -> Condition:
    """A glossary or a long list usually serves many sentences."""
    return with_spelling(condition, escaped)


@singledispatch
def frontend_of(grammar: object) -> Frontend:
    """A kind of grammar from a higher layer registers itself."""
    if isinstance(grammar, Frontend):
        return grammar
    if isinstance(grammar, Grammar):
        return GrammarFrontend(grammar)
    if grammar is None:
        return NoGrammar()
    raise TypeError(f"expected a Grammar, an Extractor or None, not {grammar!r}")
