"""The captions with no source tree, with the hard constraint, and with the soft features."""

import argparse
import time
from itertools import product
from pathlib import Path

from measuring import print_table, scratch
from sacrebleu import BLEU
from workloads import MAX_SPAN, Captions, add_data

import lmsearch as ls
from lmsearch.parser import Parser

MATCH_WEIGHTS, CROSS_WEIGHTS = (0.0, 0.1, 0.3), (0.0, -0.1, -0.3, -0.6)


class Experiment:
    def __init__(self, work: Captions, parser: Parser) -> None:
        self.work, self.trees = work, parser.parse_batch(work.sentences)
        self.grammar = ls.Grammar.load(work.rules)

    def forests(self, constraint: str | None) -> list[ls.Forest]:
        return [
            self.grammar.parse(line, MAX_SPAN, tree=constraint and tree, constraint=constraint)
            for line, tree in zip(self.work.sentences, self.trees, strict=True)
        ]

    def bleu(self, constraint: str | None, more_weights: dict[str, float]) -> float:
        lm, weights = self.work.lm, {**self.work.weights, **more_weights}
        texts = [ls.decode(forest, lm, weights).best.text for forest in self.forests(constraint)]
        return BLEU(tokenize="none", force=True).corpus_score(texts, [self.work.references]).score

    def row(self, name: str, constraint: str | None, weights: dict[str, float]) -> list[object]:
        self.grammar = ls.Grammar.load(self.work.rules)  # So that no rule is scored already.
        started = time.perf_counter()
        bleu = self.bleu(constraint, weights)
        seconds = time.perf_counter() - started
        return [name, f"{sum(f.edge_count for f in self.forests(constraint)):,}", seconds, bleu]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    add_data(arguments)
    arguments.add_argument("parser", type=Path, help="a model from `lmsearch parser train`")
    options = arguments.parse_args()
    parser = Parser.load(options.parser)
    with scratch() as folder:
        dev, test = (Experiment(Captions(options.data, s, folder), parser) for s in ("dev", "test"))
        grid = [{"TreeMatch": m, "TreeCross": c} for m, c in product(MATCH_WEIGHTS, CROSS_WEIGHTS)]
        chosen = max(grid[1:], key=lambda weights: dev.bleu("soft", weights))
        settings = [("none", None, {}), ("hard", "hard", {}), (f"soft, {chosen}", "soft", chosen)]
        print_table(["Tree", "Edges", "Seconds", "BLEU"], (test.row(*row) for row in settings))


if __name__ == "__main__":
    main()
