"""The captions with no source tree, with the hard constraint, and with the soft features."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path

from measuring import medians, parser_for, print_table, scratch, seconds_of
from sacrebleu import BLEU
from workloads import MAX_SPAN, Captions, add_data

import lmsearch as ls
from lmsearch.parser import Parser

Weights = dict[str, float]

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

    def translations(self, constraint: str | None, more_weights: Weights) -> list[str]:
        lm, weights = self.work.lm, {**self.work.weights, **more_weights}
        forests, search = self.forests(constraint), ls.CoarseToFine()
        return [ls.decode(forest, lm, weights, search).best.text for forest in forests]

    def bleu(self, constraint: str | None, weights: Weights) -> float:
        texts = self.translations(constraint, weights)
        return BLEU(tokenize="none", force=True).corpus_score(texts, [self.work.references]).score

    def seconds(self, constraint: str | None, weights: Weights) -> float:
        self.grammar = ls.Grammar.load(self.work.rules)  # So that no rule is scored already.
        return seconds_of(partial(self.translations, constraint, weights))

    def rows(self, soft_weights: Weights, rounds: int) -> Iterator[list[object]]:
        ways = {None: {}, "hard": {}, "soft": soft_weights}
        seconds = medians(rounds, {way: partial(self.seconds, way, ways[way]) for way in ways})
        for way, weights in ways.items():
            edges = sum(forest.edge_count for forest in self.forests(way))
            yield [way, weights, f"{edges:,}", seconds[way], self.bleu(way, weights)]


def main() -> None:
    arguments = parser_for(__doc__)
    add_data(arguments)
    arguments.add_argument("parser", type=Path, help="a model from `lmsearch parser train`")
    options = arguments.parse_args()
    parser = Parser.load(options.parser)
    with scratch() as folder:
        dev, test = (Experiment(Captions(options.data, s, folder), parser) for s in ("dev", "test"))
        grid = [{"TreeMatch": m, "TreeCross": c} for m, c in product(MATCH_WEIGHTS, CROSS_WEIGHTS)]
        chosen = max(grid[1:], key=lambda weights: dev.bleu("soft", weights))
        rows = test.rows(chosen, options.rounds)
        print_table(["Tree", "Weights", "Edges", "Seconds", "BLEU"], rows)


if __name__ == "__main__":
    main()
