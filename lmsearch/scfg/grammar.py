"""A synchronous grammar, which turns a sentence into a forest of its translations."""

import os
import warnings
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from typing import Any, Literal, get_args

from lmsearch._fast.core import Lines
from lmsearch._fast.scfg import GrammarIndex
from lmsearch._util.checks import at_least, listed, one_of
from lmsearch._util.files import StrPath, name_of, read_lines
from lmsearch._util.pickles import check_version
from lmsearch._util.tokens import Sentence, checked_word, words_within
from lmsearch.errors import DataWarning, InputError, LimitError
from lmsearch.forest.contents import Contents
from lmsearch.forest.conventions import ConventionsName, conventions_of
from lmsearch.forest.edges import Edge
from lmsearch.forest.forest import Forest, contents_of, forest_of
from lmsearch.lattices.graph import Incoming, summed, without_empty_steps
from lmsearch.lattices.lattice import Lattice, nodes_of
from lmsearch.scfg.loading import Options, Rules, read_grammar, rules_of
from lmsearch.scfg.parsing import Constraint, Parse
from lmsearch.scfg.tree_to_string import TreeRules
from lmsearch.trees.binary import binary_tree
from lmsearch.trees.fitting import fit_tree
from lmsearch.trees.simplifying import category
from lmsearch.trees.tree import Tree, assemble

Paths = StrPath | Iterable[StrPath]
MaxSpan = int | Literal["auto"] | None

MAX_SENTENCE_WORDS = 1000
MAX_LATTICE_NODES = 100_000
PICKLE_VERSION = 2


class Grammar:
    """Rules with glue and pass-through, from `Grammar.load`. Threads can share one."""

    _options: Options
    _rules: Rules | TreeRules

    def __init__(self) -> None:
        raise TypeError("use Grammar.load(path) or Grammar.from_rules(lines)")

    def __len__(self) -> int:
        """How many rules the files held, without the glue."""
        return self._rules.size

    def __repr__(self) -> str:
        return f"<Grammar of {len(self):,} rules>"

    def __getstate__(self) -> dict[str, Any]:
        return {"version": PICKLE_VERSION, "rules": self._rules, "options": self._options}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state, PICKLE_VERSION, "grammar")
        self._rules, self._options = state["rules"], state["options"]
        if state["version"] == 1 and self._options.format != "cdec" and self._options.glue is True:
            # Its glue for target syntax lacks the rules for a whole sentence.
            self._rules = read_grammar([], self._options, self._rules)

    @classmethod
    def load(
        cls,
        path: Paths,
        *,
        format: ConventionsName = "cdec",
        glue: bool | StrPath = True,
        goal: str | None = None,
        default_label: str | None = None,
        pass_through: bool = True,
        threads: int = 1,
    ) -> "Grammar":
        """Reads a file of rules.

        Parameters
        ----------
        path : path or iterable of paths
            Several make one grammar.
        format : {"cdec", "joshua", "moses"}
            Whose files and conventions these are.
        glue : bool or path
            A file of glue rules, True for that decoder's usual ones, or False for none.
        goal : str, optional
            A sentence's label. By default it is the glue's.
        default_label : str, optional
            The label of a word that is passed through.
        pass_through : bool
            Whether a word may translate as itself.
        threads : int
            With two or more, one decompresses while another reads the rules.

        Returns
        -------
        Grammar
            With its glue.
        """
        options, paths = _options(format, glue, goal, default_label, pass_through), _listed(path)
        ahead = at_least(1, threads, "threads") > 1
        files = (read_lines(path, ahead=ahead) for path in paths)
        grammar = cls._of(read_grammar(files, options), options)
        if paths and not len(grammar):
            warnings.warn(f"{name_of(paths[0])} has no rules", DataWarning, stacklevel=2)
        return grammar

    @classmethod
    def from_rules(
        cls,
        rules: str | Iterable[str],
        *,
        format: ConventionsName = "cdec",
        glue: bool | StrPath = True,
        goal: str | None = None,
        default_label: str | None = None,
        pass_through: bool = True,
    ) -> "Grammar":
        """Reads rules in memory.

        Parameters
        ----------
        rules : str or iterable of str
            The text of a file, or its lines.
        format : {"cdec", "joshua", "moses"}
            Whose files and conventions these are.
        glue : bool or path
            A file of glue rules, True for that decoder's usual ones, or False for none.
        goal : str, optional
            A sentence's label. By default it is the glue's.
        default_label : str, optional
            The label of a word that is passed through.
        pass_through : bool
            Whether a word may translate as itself.

        Returns
        -------
        Grammar
            With its glue.
        """
        options = _options(format, glue, goal, default_label, pass_through)
        return cls._of(read_grammar([nullcontext(_lines_of(rules))], options), options)

    def with_rules(self, path: Paths) -> "Grammar":
        """Adds rules, such as those for one sentence.

        Parameters
        ----------
        path : path, str or iterable
            A file or several. Text that holds `|||` is the rules themselves, as for `from_rules`.

        Returns
        -------
        Grammar
            It shares the rules of this one, which is unchanged.
        """
        given = _listed(path)
        is_text = any(isinstance(item, str) and "|||" in item for item in given)
        files = [nullcontext(_lines_of(given))] if is_text else map(read_lines, given)
        return self._of(read_grammar(files, self._options, self._rules), self._options)

    def parse(
        self,
        sentence: Sentence | Lattice,
        max_span: MaxSpan = "auto",
        *,
        tree: Tree | str | None = None,
        constraint: Constraint | None = None,
    ) -> Forest:
        """Builds the forest of all translations.

        Parameters
        ----------
        sentence : str, iterable of str or Lattice
            The input.
        max_span : int, "auto" or None
            The most source words that a rule other than glue may cover. "auto" is the limit that
            extracted rules were made with, and otherwise 10. None is no limit.
        tree : Tree or str, optional
            The sentence's. A rule over a constituent gets the feature `TreeMatch`.
        constraint : {"hard", "soft"}, optional
            A rule that crosses a constituent is barred, or gets `TreeCross`. By default it is
            barred, unless the rules have source labels.

        Returns
        -------
        Forest
            With no parse, its root has no edges.
        """
        if constraint is not None:
            one_of(get_args(Constraint), constraint, "the constraint")
        words = sentence if isinstance(sentence, Lattice) else words_to_translate(sentence)
        forest = self._translate(words, span_of(max_span), tree, constraint)
        forest.source = words if isinstance(words, Lattice) else " ".join(words)
        # One that is built already holds only the rules that its own sentence uses.
        contents_of(forest).has_all_features = contents_of(forest).unbuilt is not None
        return forest

    def _translate(
        self,
        words: tuple[str, ...] | Lattice,
        span: int | None,
        tree: Tree | str | None,
        constraint: Constraint | None,
    ) -> Forest:
        if isinstance(words, Lattice):
            if tree is not None:
                raise InputError("a tree belongs to one sentence, so a lattice cannot have one")
            return self._parse_lattice(words, span)
        fitted = None if tree is None else _fitted(tree, words, self._rules)
        if isinstance(self._rules, TreeRules) and fitted is not None:
            return self._rules.translate(fitted, self._options.pass_through)
        if not words and self._options.format == "cdec":
            forest = Forest()
            forest.add([Edge([])], span=(0, 0))
            return forest
        arcs: Incoming = [[(start, word, {})] for start, word in enumerate(words)]
        return self._parse([[], *arcs], span, fitted, constraint)

    @classmethod
    def _of(cls, rules: Rules | TreeRules, options: Options) -> "Grammar":
        grammar = cls.__new__(cls)
        grammar._rules, grammar._options = rules, options
        return grammar

    def _parse(
        self, nodes: Incoming, span: int | None, tree: Tree | None, constraint: Constraint | None
    ) -> Forest:
        rules = self._rules
        if isinstance(rules, TreeRules) or (rules.has_demands and not tree and nodes[1:]):
            raise InputError(
                "this grammar's rules match source syntax, so each sentence needs a tree: give "
                "tree=, --trees or --parser"
            )
        # Rules with source labels say for themselves where they fit.
        constraint = constraint or ("soft" if rules.has_demands else "hard")
        parse = Parse(rules, self._options, nodes, span, tree, constraint)
        return forest_of(Contents(parse, conventions_of(self._options.format)))

    def _parse_lattice(self, lattice: Lattice, span: int | None) -> Forest:
        if len(nodes_of(lattice)) > MAX_LATTICE_NODES:
            raise LimitError(f"the lattice has more nodes than the limit of {MAX_LATTICE_NODES:,}")
        nodes, wordless = without_empty_steps(nodes_of(lattice))
        forest = self._parse(nodes, span, None, None) if len(nodes) > 1 else self.parse("")
        if wordless and len(nodes) > 1:
            root, empty = forest.root, self.parse("")
            glue = [edge.features for cell in empty.cells for edge in cell.edges]
            edges = [Edge([], features=summed(path, *glue)) for path in wordless]
            forest.add([Edge([root]), *edges])
        return forest


def span_of(max_span: MaxSpan) -> int | None:
    """None leaves it to the rules."""
    if max_span == "auto":
        return None
    return MAX_LATTICE_NODES if max_span is None else at_least(1, max_span, "max_span")


def grammar_of(index: GrammarIndex) -> Grammar:
    """The rules that the caller has filed, with cdec's glue and pass-through."""
    options = _options("cdec", True, None, None, True)
    return Grammar._of(rules_of(index, options), options)


def format_of(grammar: Grammar) -> ConventionsName:
    return grammar._options.format


def has_target_word(grammar: Grammar, word: str) -> bool | None:
    """None if it has no table of words to tell by."""
    if isinstance(grammar._rules, TreeRules) or not len(grammar):
        return None
    return any(layer.index.table.has_word(word) for layer in grammar._rules.layers)


def grammar_with(rules: Rules, options: Options) -> Grammar:
    return Grammar._of(rules, options)


def _options(
    format: str, glue: bool | StrPath, goal: str | None, default: str | None, pass_through: bool
) -> Options:
    goal, default = (None if label is None else checked_word(label) for label in (goal, default))
    glue = os.fspath(glue) if isinstance(glue, os.PathLike) else glue
    return Options(conventions_of(format).name, glue, goal, default, pass_through)


def _lines_of(rules: Iterable[Any]) -> Lines:
    lines = [rules] if isinstance(rules, str) else listed(rules, "rules")
    for wrong in (line for line in lines if not isinstance(line, str)):
        raise TypeError(f"expected a rule as text, not {wrong!r}")
    text = "\n".join(line.removesuffix("\n") for line in lines)
    return Lines(text.encode().splitlines(keepends=True), "the rules")


def words_to_translate(sentence: Sentence) -> tuple[str, ...]:
    return words_within(sentence, MAX_SENTENCE_WORDS)


def _listed(paths: Paths) -> list[StrPath]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def _fitted(given: Tree | str, words: Sequence[str], rules: Rules | TreeRules) -> Tree:
    """Function tags stay only if a rule has them."""
    if (tree := fit_tree(given, words)) is None:
        raise InputError("the tree has no words")
    if isinstance(rules, TreeRules) and rules.needs_binary_trees:
        return binary_tree(tree)
    brackets = [(n if rules.has_label(n) else category(n), a, b) for n, a, b in tree.brackets]
    return assemble(words, tree.tags, brackets)
