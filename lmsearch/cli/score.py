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
from lmsearch.lm.predictions import WordScore

SUMMARY = "Print each sentence's log10 probability and its number of unknown words."
EXAMPLE = "lmsearch score --lm de.arpa.gz test.de"

LINES_PER_TASK = 20_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input(parser)
    add_model(parser)
    parser.add_argument(
        "--words",
        action="store_true",
        help="add a field for each word: itself, its score, the length and probability of the "
        "n-gram that matched, the backoffs charged, and 1 if it is unknown",
    )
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
    lm = loading.load(options.lm)
    store = store_of(lm, per_word=options.words)

    def score(batch: LineBatch) -> Output:
        rows = SentenceScorer(store, True, True).totals(tuple(batch.lines))
        lines = [f"{score:.6f}\t{unknown}" for score, _, unknown in rows.tolist()]
        if options.words:
            accounts = (map(_field, lm.explain(sentence)) for sentence in batch.lines)
            lines = ["\t".join([line, *some]) for line, some in zip(lines, accounts, strict=True)]
        text = "".join(f"{line}\n" for line in lines)
        return Output(text, (), [rows[name].sum() for name in ("score", "words", "unknown")])

    return score


def _field(account: WordScore) -> str:
    match = f"{account.length} {account.prob:.6f} {sum(account.backoffs):.6f}"
    return f"{account.word} {account.score:.6f} {match} {account.unknown:d}"
