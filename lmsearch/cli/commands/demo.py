"""`lmsearch demo`."""

import argparse
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from lmsearch.cli.options import use_threads
from lmsearch.cli.running.console import emit
from lmsearch.comparison.running import MakeSearch
from lmsearch.errors import MissingExtraError
from lmsearch.forest.forest import Forest
from lmsearch.forest.weights import Weights
from lmsearch.lm.estimation.pipeline import estimate
from lmsearch.lm.model import LanguageModel
from lmsearch.scfg.grammar import Grammar
from lmsearch.search.decoding import decode
from lmsearch.search.left_to_right import LeftToRight
from lmsearch.search.seams.adapters import Strategy
from lmsearch.search.strategies import CubePruning, Exhaustive, Incremental
from lmsearch.trees import Tree, read_trees

SUMMARY = "Translate a few French sentences with toy data, three searches and a parser."
EXAMPLE = "lmsearch demo"

TOY_DATA = Path(str(files("lmsearch.grammars")))
ORDER = 3
BEAMS = (1, 3, 30)
SEARCHES: dict[str, MakeSearch] = {
    "cube pruning": CubePruning,
    "incremental": Incremental,
    "left-to-right": LeftToRight,
}
TOLERANCE = 1e-4
PARSER_EPOCHS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The demo has no options."""


def run(options: argparse.Namespace) -> None:
    # The toy text is too small for Kneser-Ney's discounts.
    lm = estimate(TOY_DATA / "toy.en", ORDER, smoothing="witten-bell")
    grammar = Grammar.load(TOY_DATA / "toy.scfg")
    weights = Weights.load(TOY_DATA / "toy.weights")
    emit(f"A grammar of {len(grammar)} rules, and a {lm.order}-gram model of toy English.\n")
    for sentence in (TOY_DATA / "toy.fr").read_text(encoding="utf-8").splitlines():
        forest = grammar.parse(sentence)
        emit(f"\n{sentence}  ({forest.count_derivations():,.0f} derivations)\n")
        emit("".join(f"  {line}\n" for line in _compare(forest, lm, weights)))
    emit("\nA search error is a score below the exact search's. Higher scores are better.\n")
    tree_rules = Grammar.load(TOY_DATA / "toy.t2s")
    emit(f"\nWith {len(tree_rules)} tree-to-string rules, the source tree steers the decoder.\n")
    for origin, tree in _trees():
        [best] = decode(tree_rules.parse(tree.words, tree=tree), lm, weights).kbest(1)
        emit(f"\n{origin}\n  {tree}\n  {best.text}\n")


def _trees() -> Iterator[tuple[str, Tree]]:
    """The tree that attaches the telescope to the verb, and the one that gives it to the man."""
    to_verb, to_noun = read_trees(TOY_DATA / "toy.attachments")
    try:
        from lmsearch.parser import Settings, train
    except MissingExtraError:
        yield "The parser extra (torch) is not installed, so this is a stored tree:", to_verb
    else:
        use_threads(1)  # More would only wait for each other.
        examples = read_trees(TOY_DATA / "toy.trees")
        parser = train(
            examples, examples, None, Settings.preset("tiny", epochs=PARSER_EPOCHS), device="cpu"
        )
        yield (
            f"A parser just trained on {len(examples)} toy trees says:",
            parser.parse(to_verb.words),
        )
    yield "With the other attachment, from a stored tree:", to_noun


def _compare(forest: Forest, lm: LanguageModel, weights: Weights) -> list[str]:
    without_model = {**weights, "LanguageModel": 0, "WordPenalty": 0}
    [unaided] = decode(forest, lm, without_model, Exhaustive()).kbest(1)
    [exact] = decode(forest, lm, weights, Exhaustive()).kbest(1)

    def row(name: str, search: Strategy) -> str:
        result = decode(forest, lm, weights, search)
        [best] = result.kbest(1)
        verdict = "  <- search error" if best.score < exact.score - TOLERANCE else ""
        return f"{name:<24}{best.score:>7.2f}{result.stats.pops:>6}  {best.text}{verdict}"

    return [
        f"{'':<24}{'score':>7}{'pops':>6}",
        f"{'without the model':<37}  {unaided.text}",
        *(
            row(f"{name}, beam {beam}", strategy(beam))
            for beam in BEAMS
            for name, strategy in SEARCHES.items()
        ),
        row("exact", Exhaustive()),
    ]
