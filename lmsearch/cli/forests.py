"""Turns a command's jobs into forests, with the grammar and the parser that its options name."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from lmsearch.cli.options import DEVICES, positive_or_none
from lmsearch.cli.plugins import is_plugin
from lmsearch.cli.sources import Job, placed
from lmsearch.errors import InputError
from lmsearch.forest.conventions import ConventionsName, conventions_of
from lmsearch.forest.forest import Forest
from lmsearch.forest.weights import Weights
from lmsearch.lattices.lattice import Lattice
from lmsearch.scfg.grammar import Grammar, words_to_translate
from lmsearch.scfg.markup import escaped, respelled
from lmsearch.scfg.moses_input import has_tree, read_tree
from lmsearch.scfg.parsing import Constraint
from lmsearch.trees.tree import Tree, assemble


def add_grammar(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--weights", help="a file of 'name value' lines")
    add = parser.add_argument_group("the grammar").add_argument
    add("--grammar", action="append", metavar="FILE", help="rules; it can be repeated")
    add(
        "--format",
        choices=get_args(ConventionsName),
        default="cdec",
        help="whose files and conventions these are (default: %(default)s)",
    )
    add(
        "--max-span",
        type=positive_or_none,
        default="auto",
        metavar="N",
        help="the most words that a rule covers, or 'none' (default: %(default)s)",
    )
    add("--glue", default=True, metavar="FILE", help="glue rules, in place of the format's own")
    add("--no-glue", dest="glue", action="store_false", help="add no glue rules")
    add("--goal", metavar="LABEL", help="a sentence's label (default: the glue's)")
    add("--default-label", metavar="LABEL", help="the label of a word that is passed through")
    add("--no-pass-through", action="store_true", help="add no rules that copy a word")
    add("--parser", metavar="MODEL", help="a parser, to make each sentence's source tree")
    add("--device", help=f"for a parser or a neural model: {DEVICES}")
    add("--constraint", choices=get_args(Constraint), help="how trees steer rules (default: hard)")


def weights_of(options: argparse.Namespace) -> Weights:
    weights = Weights.load(options.weights, format=options.format)
    mismatch = conventions_of(options.format).mismatch(weights)
    is_needed = any(name is None for name, _ in options.lm)
    if mismatch and is_needed and not options.forests:  # Each forest has conventions of its own.
        raise InputError(f"{options.weights}: {mismatch}")
    return weights


def check_device(options: argparse.Namespace) -> None:
    """For a command that has no parser."""
    if options.device and not any(is_plugin(source) for _, source in options.lm):
        raise InputError("--device is for a network, so it needs --parser or a neural --lm")


def empty_forest() -> Forest:
    """What stands for a sentence that is past a limit."""
    forest = Forest()
    forest.add([])
    return forest


class ForestMaker:
    """Threads can share one."""

    def __init__(self, options: argparse.Namespace, threads: int = 1) -> None:
        self._options, self.parser = options, None
        if options.parser:
            from lmsearch.parser import Parser

            self.parser = Parser.load(options.parser, device=options.device)
            if self.parser.settings.tag_size:
                raise InputError(f"{options.parser} needs tags, so parse first and give --trees")
        else:
            check_device(options)
        self._grammar = Grammar.load(
            options.grammar or (),
            format=options.format,
            glue=options.glue,
            goal=options.goal,
            default_label=options.default_label,
            pass_through=not options.no_pass_through,
            threads=threads,
        )

    def __call__(self, job: Job) -> Forest:
        options, source = self._options, job.source
        if isinstance(source, Path):
            return Forest.load(source)
        if isinstance(source, Lattice) and not options.grammar:
            return source.to_forest(conventions=options.format)
        grammar = self._grammar.with_rules(job.grammars) if job.grammars else self._grammar
        if isinstance(source, Lattice):
            lattice = respelled(source, escaped) if options.format == "joshua" else source
            return grammar.parse(lattice, options.max_span)
        words, tree, constraint = self._sentence(job, source)
        if options.format == "joshua":
            words = tuple(map(escaped, words))
            tree = tree and assemble(map(escaped, tree.words), tree.tags, tree.brackets)
        return grammar.parse(words, options.max_span, tree=tree, constraint=constraint)

    def _sentence(
        self, job: Job, line: str
    ) -> tuple[Sequence[str], Tree | None, Constraint | None]:
        constraint: Constraint | None = self._options.constraint
        if self._options.format == "moses" and has_tree(line):
            with placed(job):
                tree = read_tree(line)
            return tree.words if tree else (), tree, constraint or "soft"  # Moses bars no crossing.
        words = words_to_translate(line)
        if self.parser and not job.tree:
            return words, self.parser.parse_batch([line])[0], constraint
        return words, job.tree, constraint
