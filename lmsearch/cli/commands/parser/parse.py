"""`lmsearch parser parse`."""

import argparse
from collections.abc import Callable

from lmsearch._util.tokens import escape_brackets
from lmsearch.cli.options import add_device, add_input, use_threads
from lmsearch.cli.paths import Use
from lmsearch.cli.running.streaming import LineBatch, add_scheduler, stream_batches
from lmsearch.cli.running.work import Output
from lmsearch.errors import InputError, LimitError
from lmsearch.trees.tree import check_labels

SUMMARY = "Print each sentence's tree, in Penn brackets."
EXAMPLE = "lmsearch parser parse --model gum.parser test.en"

LINES_PER_TASK = 500


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input(parser)
    parser.add_argument(
        "--model", type=Use.LOAD, required=True, help="a folder from `parser train`"
    )
    parser.add_argument("--tagged", action="store_true", help="the input is word/TAG tokens")
    add_device(parser)
    add_scheduler(parser)


def run(options: argparse.Namespace) -> None:
    for _ in stream_batches(load, options, LINES_PER_TASK):
        pass


def load(options: argparse.Namespace) -> Callable[[LineBatch], Output]:
    from lmsearch.parser.parsing import Parser, words_to_parse

    use_threads(options.threads)
    parser = Parser.load(
        options.model, device=options.device, mixed_precision=options.mixed_precision
    )

    def parse(batch: LineBatch) -> Output:
        sentences, tags, warnings = [], [], []
        for place, line in batch.placed():
            try:
                tokens = words_to_parse(line)
            except LimitError as error:
                tokens = ()
                warnings.append(f"{place}: {error}")
            pairs = [_untag(t, place) if options.tagged else (t, "") for t in tokens]
            sentences.append([word for word, _ in pairs])
            tags.append([tag for _, tag in pairs])
        trees = parser.parse_batch(sentences, tags if options.tagged else None)
        return Output("".join(f"{tree or ''}\n" for tree in trees), warnings)

    return parse


def _untag(token: str, place: str) -> tuple[str, str]:
    word, _, tag = token.rpartition("/")
    try:
        if not word or not tag:
            raise InputError(f"expected word/TAG, found {token!r}")
        check_labels([tag := escape_brackets(tag)])
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    return word, tag
