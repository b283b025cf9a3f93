"""Gives sentences their trees before they are translated, since a parser is faster on many."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from lmsearch.cli.sources import Job
from lmsearch.errors import Error, LimitError
from lmsearch.scfg.grammar import words_to_translate

if TYPE_CHECKING:
    from lmsearch.training.extractor import SourceParser

PARSED_AHEAD = 200  # Sentences. More would gain little, and delay the first translation.


def with_parses(jobs: Iterable[Job], parser: "SourceParser") -> Iterator[Job]:
    for batch in _batches(jobs):
        trees = parser.parse_batch(map(_words_to_parse, batch))
        for job, tree in zip(batch, trees, strict=True):
            yield replace(job, tree=job.tree or tree)


def _batches(jobs: Iterable[Job]) -> Iterator[list[Job]]:
    """No job waits for more input, and an error comes after every job before it."""
    batch: list[Job] = []
    try:
        for job in jobs:
            batch.append(job)
            if not job.is_next_ready or len(batch) == PARSED_AHEAD:
                yield batch
                batch = []
    except Error:
        yield batch
        raise


def _words_to_parse(job: Job) -> tuple[str, ...]:
    try:
        return () if job.tree else words_to_translate(str(job.source))
    except LimitError:  # It is reported when the sentence's turn comes.
        return ()
