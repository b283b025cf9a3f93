"""Writes ARPA files. The entries themselves are written by `_fast/lm/arpa/arpa_lines.pyx`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.lm import Vocabulary, format_entries
from lmsearch._util.progress import Advance
from lmsearch._util.threads import map_ahead, thread_count, workers_for
from lmsearch.lm.ngrams import Floats, Indices, Ngrams

ENTRIES_PER_CHUNK = 1 << 16


class Entries(NamedTuple):
    words: Indices  # A row for each n-gram.
    probs: Floats
    backoffs: Floats | None


class Section(NamedTuple):
    size: int
    chunks: Iterable[Entries]


def write_arpa(
    stream: BinaryIO,
    vocabulary: Vocabulary,
    sections: Sequence[Section],
    threads: int | None = None,
    advance: Advance = lambda _: None,
) -> None:
    def as_text(entries: Entries) -> tuple[int, NDArray[np.uint8]]:
        return len(entries.probs), format_entries(vocabulary, *entries)

    counts = "".join(f"ngram {n}={section.size}\n" for n, section in enumerate(sections, 1))
    stream.write(f"\\data\\\n{counts}".encode())
    for length, section in enumerate(sections, 1):
        stream.write(f"\n\\{length}-grams:\n".encode())
        for count, text in map_ahead(as_text, section.chunks, workers_for(thread_count(threads))):
            stream.write(text.data)
            advance(count)
    stream.write(b"\n\\end\\\n")


def sections_of(ngrams: Ngrams) -> list[Section]:
    return [Section(len(level), _chunks(ngrams, n)) for n, level in enumerate(ngrams.levels, 1)]


def _chunks(ngrams: Ngrams, length: int) -> Iterator[Entries]:
    level = ngrams.levels[length - 1]
    for start in range(0, len(level), ENTRIES_PER_CHUNK):
        rows = slice(start, start + ENTRIES_PER_CHUNK)
        positions: slice | Indices = rows
        columns = []
        for below in reversed(ngrams.levels[:length]):
            columns.append(below.first[positions])
            positions = below.suffix[positions]
        backoffs = level.backoff[rows] if length < ngrams.order else None
        yield Entries(np.stack(columns, axis=1), level.prob[rows], backoffs)
