"""`lmsearch score`."""

import argparse
import sys

from lmsearch._fast.sentences import SentenceScorer
from lmsearch.cli.console import emit, progress
from lmsearch.cli.options import add_input, add_model, count_input
from lmsearch.files import read_lines
from lmsearch.lm.loading import load

SUMMARY = "Print each sentence's log10 probability and its number of unknown words."
EXAMPLE = "lmsearch score --lm de.arpa.gz test.de"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input(parser)
    add_model(parser)


def run(options: argparse.Namespace) -> None:
    scorer = SentenceScorer(load(options.lm)._store, True, True)
    log_prob, tokens, unknown = 0.0, 0, 0
    with (
        read_lines(options.input) as lines,
        progress("sentences", lambda: count_input(options.input)) as advance,
    ):
        for batch in lines.batches():
            totals = scorer.totals(tuple(batch))
            emit("".join(f"{score:.6f}\t{count}\n" for score, _, count in totals.tolist()))
            log_prob += totals["score"].sum()
            tokens += totals["words"].sum()
            unknown += totals["unknown"].sum()
            advance(len(batch))
    if tokens:
        perplexity = 10 ** (-log_prob / tokens)
        print(f"perplexity {perplexity:.4f} ({tokens} tokens, {unknown} unknown)", file=sys.stderr)
