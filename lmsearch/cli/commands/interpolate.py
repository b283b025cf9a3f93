"""`lmsearch interpolate`."""

import argparse
import sys

from lmsearch._util.files import read_lines
from lmsearch._util.tokens import words_of
from lmsearch.cli.markers import add_skip_markers, handle_markers
from lmsearch.cli.options import add_store, store_options
from lmsearch.cli.paths import Use
from lmsearch.cli.running.console import emit, warn_once
from lmsearch.errors import InputError
from lmsearch.lm.files.arpa import refuse_model
from lmsearch.lm.files.model_files import check_output_name
from lmsearch.lm.loading import load
from lmsearch.lm.mixture import Mixture
from lmsearch.lm.model import LanguageModel

SUMMARY = "Find the weights of a mixture of models, and merge it into one backoff model."
EXAMPLE = "lmsearch interpolate news.lms web.lms --tune dev.de -o mixed.lms"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "models", type=Use.READ, nargs="+", metavar="MODEL", help="ARPA, .lms or KenLM files"
    )
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    add("--weights", type=float, nargs="+", metavar="W", help="one for each model")
    add("--tune", type=Use.READ, metavar="TEXT", help="held-out text to choose the weights on")
    parser.add_argument(
        "-o", "--output", type=Use.WRITE, help="the merged model: ARPA, or binary if *.lms"
    )
    add_skip_markers(parser)
    add_store(parser)


def complete(options: argparse.Namespace) -> None:
    if options.output == "-":
        raise InputError("standard output holds the weights, so the merged model needs a file")
    check_output_name(options.output or "")
    if options.skip_markers and options.tune is None:
        raise InputError("--skip-markers is for the text of --tune")


def run(options: argparse.Namespace) -> None:
    chosen = store_options(options, options.output or ".lms")
    sentences = [] if options.tune is None else _held_out(options.tune, options.skip_markers)
    models = [load(path) for path in options.models]
    if options.tune is None:
        mixture = Mixture(models, options.weights)
    else:
        mixture = Mixture.tune(models, sentences)
    for path, weight in zip(options.models, mixture.weights, strict=True):
        emit(f"{weight:.6f}\t{path}\n")
    _report("exact mixture", mixture, sentences)
    if options.output:
        merged = mixture.merge(**chosen)
        merged.save(options.output)
        _report("merged model", merged, sentences)


def _held_out(path: str, skip_markers: bool) -> list[str]:
    with read_lines(path) as lines:
        sentences = list(lines)
    refuse_model(sentences, lines.path)
    sentences, warnings = handle_markers(sentences, lines.path, skip_markers)
    for warning in warnings:
        warn_once(warning)
    return sentences


def _report(name: str, model: Mixture | LanguageModel, sentences: list[str]) -> None:
    if sentences:
        tokens = sum(len(words_of(sentence)) + 1 for sentence in sentences)
        perplexity = 10 ** (-model.score_batch(sentences).sum() / tokens)
        print(f"{name}: held-out perplexity {perplexity:.4f}", file=sys.stderr)
