"""`lmsearch score`."""

import argparse
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.lm import SentenceScorer
from lmsearch._util.tokens import words_of
from lmsearch.cli.markers import add_skip_markers, handle_markers
from lmsearch.cli.options import DEVICES, add_input, add_model
from lmsearch.cli.plugins import is_plugin, open_backend
from lmsearch.cli.running.streaming import LineBatch, add_scheduler, stream_batches
from lmsearch.cli.running.work import Output
from lmsearch.errors import InputError
from lmsearch.lm import loading
from lmsearch.lm.model import LanguageModel, neural_of, store_of
from lmsearch.lm.predictions import WordScore

SUMMARY = "Print each sentence's log10 probability and its number of unknown words."
EXAMPLE = "lmsearch score --lm de.arpa.gz test.de"

LINES_PER_TASK = 20_000
TOTALS = ["score", "words", "unknown"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input(parser)
    add_model(parser)
    parser.add_argument(
        "--words",
        action="store_true",
        help="add a field for each word: itself, its score, the length and probability of the "
        "n-gram that matched, the backoffs charged, and 1 if it is unknown",
    )
    add_skip_markers(parser)
    parser.add_argument("--device", help=f"for a neural model: {DEVICES}")
    add_scheduler(parser)


def run(options: argparse.Namespace) -> None:
    totals = np.zeros(3)
    for output in stream_batches(load, options, LINES_PER_TASK):
        totals += output.totals
    log_prob, tokens, unknown = totals
    if tokens:
        figures = f"{10 ** (-log_prob / tokens):.4f} ({tokens:.0f} tokens, {unknown:.0f} unknown)"
        print(f"perplexity {figures}", file=sys.stderr)


def load(options: argparse.Namespace) -> Callable[[LineBatch], Output]:
    lm = _model(options)
    if options.words:
        store_of(lm, per_word=True)  # It refuses a model that has no account of its words.

    def score(batch: LineBatch) -> Output:
        sentences, warnings = handle_markers(batch.lines, batch.path, options.skip_markers)
        rows = _totals(lm, sentences)
        lines = [f"{score:.6f}\t{unknown}" for score, _, unknown in rows.tolist()]
        if options.words:
            accounts = (map(_field, lm.explain(sentence)) for sentence in sentences)
            lines = ["\t".join([line, *some]) for line, some in zip(lines, accounts, strict=True)]
        text = "".join(f"{line}\n" for line in lines)
        return Output(text, warnings, [rows[name].sum() for name in TOTALS])

    return score


def _model(options: argparse.Namespace) -> LanguageModel:
    if not is_plugin(options.lm):
        if options.device:
            raise InputError("--device is for a network, so it needs a neural --lm")
        return loading.load(options.lm)
    return open_backend(options.lm, options.device)


def _totals(lm: LanguageModel, sentences: list[str]) -> NDArray[Any]:
    """A row of `TOTALS` for each sentence. Its words include the end marker."""
    if not neural_of(lm):
        return SentenceScorer(store_of(lm), True, True).totals(tuple(sentences))
    scored = zip(lm.score_batch(sentences).tolist(), map(words_of, sentences), strict=True)
    rows = [(score, len(words) + 1, sum(w not in lm for w in words)) for score, words in scored]
    return np.array(rows, list(zip(TOTALS, [float, int, int], strict=True)))


def _field(account: WordScore) -> str:
    match = f"{account.length} {account.prob:.6f} {sum(account.backoffs):.6f}"
    return f"{account.word} {account.score:.6f} {match} {account.unknown:d}"
