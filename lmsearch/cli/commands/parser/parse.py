"""`lmsearch parser parse`."""

import argparse
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from lmsearch._util.tokens import escape_brackets, first_words
from lmsearch.cli.options import add_device, add_input, use_threads
from lmsearch.cli.paths import Use
from lmsearch.cli.running.streaming import LineBatch, add_scheduler, stream_batches
from lmsearch.cli.running.work import Output
from lmsearch.errors import InputError, LimitError

if TYPE_CHECKING:
    from lmsearch.parser import Parser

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
    here = None if options.scheduler else _parser(options)
    loading = load if here is None else lambda _: partial(_parse, here, options.tagged)
    for _ in stream_batches(
        loading, options, LINES_PER_TASK, here.sentences_at_once if here else 0
    ):
        pass


def load(options: argparse.Namespace) -> Callable[[LineBatch], Output]:
    return partial(_parse, _parser(options), options.tagged)


def _parser(options: argparse.Namespace) -> "Parser":
    from lmsearch.parser import Parser

    use_threads(options.threads)
    return Parser.load(
        options.model, device=options.device, mixed_precision=options.mixed_precision
    )


def _parse(parser: "Parser", tagged: bool, batch: LineBatch) -> Output:
    """A batch that fails is halved until the line at fault is found."""
    try:
        given = zip(*map(_untagged, batch.lines), strict=True) if tagged else [batch.lines]
        return Output("\n".join([*parser.parse_to_text(*given), ""]))
    except (InputError, MemoryError) as error:
        if len(batch.lines) == 1:
            return _refusal(error, next(batch.placed())[0])
    half = len(batch.lines) // 2
    first = _parse(parser, tagged, batch._replace(lines=batch.lines[:half]))
    if first.failure:
        return first
    rest = _parse(
        parser, tagged, LineBatch(batch.path, batch.first_line + half, batch.lines[half:])
    )
    return rest._replace(text=first.text + rest.text, warnings=[*first.warnings, *rest.warnings])


def _refusal(error: Exception, place: str) -> Output:
    if isinstance(error, LimitError):
        return Output("\n", [f"{place}: {error}"])
    cause = "there is not enough memory to parse it" if isinstance(error, MemoryError) else error
    return Output("", failure=InputError(f"{place}: {cause}"))


def _untagged(line: str) -> tuple[str, str]:
    """The words, and their tags."""
    pairs = [token.rpartition("/") for token in first_words(line)]
    for word, slash, tag in pairs:
        if not word or not tag:
            raise InputError(f"expected word/TAG, found {word + slash + tag!r}")
    words, tags = (" ".join(pair[side] for pair in pairs) for side in (0, 2))
    return words, escape_brackets(tags)
