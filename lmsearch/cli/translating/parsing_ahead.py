"""Gives sentences their trees before they are translated, since a parser is faster on many."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from lmsearch.cli.translating.sources import Job
from lmsearch.errors import Error, InputError
from lmsearch.translating.frontends import Reading
from lmsearch.translating.translator import Translator, read, with_trees

PARSED_AHEAD = 200  # Sentences, for a parser that does not say how many it likes.


def with_parses(jobs: Iterable[Job], translator: Translator) -> Iterator[Job]:
    if translator.parser is None:
        yield from jobs
        return
    for batch in _batches(jobs, getattr(translator.parser, "sentences_at_once", PARSED_AHEAD)):
        readings = [_reading(job, translator) for job in batch]
        for job, old, new in zip(batch, readings, with_trees(translator, readings), strict=True):
            yield job if old.tree or not new.tree else replace(job, tree=new.tree)


def _batches(jobs: Iterable[Job], most: int) -> Iterator[list[Job]]:
    """No job waits for more input, and an error comes after every job before it."""
    batch: list[Job] = []
    try:
        for job in jobs:
            batch.append(job)
            if not job.is_next_ready or len(batch) == most:
                yield batch
                batch = []
    except Error:
        yield batch
        raise
    yield batch


def _reading(job: Job, translator: Translator) -> Reading:
    try:
        return (
            Reading(()) if isinstance(job.source, Path) else read(translator, job.source, job.tree)
        )
    except InputError:  # It is reported when the sentence's turn comes.
        return Reading(())
