"""`lmsearch score`."""

import argparse
import sys
from collections.abc import Callable

import numpy as np

from lmsearch._fast.lm import SentenceScorer
from lmsearch.cli.options import add_input, add_model
from lmsearch.cli.streaming import LineBatch, add_scheduler, stream_batches
from lmsearch.cli.work import Output
from lmsearch.lm import loading
from lmsearch.lm.model import store_of

SUMMARY = "Print each sentence's log10 probability and its number of unknown words."
EXAMPLE = "lmsearch score --lm de.arpa.gz test.de"

LINES_PER_TASK = 20_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input(parser)
    add_model(parser)
    add_scheduler(parser)


def run(options: argparse.Namespace) -> None:
    totals = np.zeros(3)
    for output in stream_batches(load, options, ["lm"], LINES_PER_TASK):
        totals += output.totals
    log_prob, tokens, unknown = totals
    if tokens:
        figures = f"{10 ** (-log_prob / tokens):.4f} ({tokens:.0f} tokens, {unknown:.0f} unknown)"
        print(f"perplexity {figures}", file=sys.stderr)


def load(options: argparse.Namespace) -> Callable[[LineBatch], Output]:
    store = store_of(loading.load(options.lm))

    def score(batch: LineBatch) -> Output:
        rows = SentenceScorer(store, True, True).totals(tuple(batch.lines))
        text = "".join(f"{score:.6f}\t{unknown}\n" for score, _, unknown in rows.tolist())
        return Output(text, (), [rows[name].sum() for name in ("score", "words", "unknown")])

    return score
