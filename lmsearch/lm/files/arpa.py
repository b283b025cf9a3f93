"""Reads ARPA files. The entries themselves are read by `_fast/lm/arpa/arpa_entries.pyx`."""

import re
import warnings
from collections.abc import Sequence
from contextlib import closing
from itertools import chain, islice

from lmsearch._fast.core import Lines
from lmsearch._fast.lm import MAX_ORDER, SPECIAL_WORDS, EntryReader
from lmsearch._util.threads import map_ahead, workers_for
from lmsearch.errors import DataWarning, FormatError, InputError
from lmsearch.lm.ngrams import Level, Ngrams
from lmsearch.lm.scratch import Scratch

UNLISTED_PROB = -100.0
MAX_PREAMBLE_LINES = 1000
LEAST_SHARED_ENTRIES = 50_000  # A smaller section is not worth starting threads for.
BLOCKS_PER_ROUND = 64

_COUNT = re.compile(r"\s*ngram\s+(\d{1,9})\s*=\s*(\d{1,18})\s*", re.ASCII)
_HEADER = re.compile(r"^[ \t]*\\data\\\s+ngram\s+1\s*=", re.MULTILINE)

_CONVERT = "convert it with `compile-lm --text=yes IN OUT.arpa`"
_UNQUANTIZED = (  # `compile-lm --text` keeps the codebooks.
    "quantized format, which IRSTLM cannot turn back into ARPA; use the model that `quantize-lm` "
    "was given, and make that small with `lmsearch convert IN OUT.lms --quantize 8`"
)
IRSTLM_FORMATS = {  # By their first words.
    "iARPA": f"this is IRSTLM's intermediate format; {_CONVERT}",
    "qARPA": f"this is IRSTLM's {_UNQUANTIZED}",
    "blmt": f"this is IRSTLM's binary format; {_CONVERT}",
    "Qblmt": f"this is IRSTLM's binary {_UNQUANTIZED}",
}
_IRSTLM_START = re.compile(rf"\s*({'|'.join(IRSTLM_FORMATS)})I?[\s\d]*")


def read_arpa(lines: Lines, scratch: Scratch) -> Ngrams:
    _skip_preamble(lines)
    counts = _read_counts(lines)
    reader = EntryReader(lines, len(counts), scratch.zeros)
    for length, count in enumerate(counts, 1):
        _expect(lines, f"\\{length}-grams:")
        found = _read_section(reader, length, count, scratch.threads)
        if found != count:
            cause = f"the header promises {count:,} {length}-grams, but there are {found:,}"
            raise lines.error(cause)
        if length == 1:
            _add_special_words(reader, lines.path)
    _expect(lines, "\\end\\")
    if lines.peek() is not None:
        _warn(lines.path, lines.number + 1, "the text after \\end\\ was ignored")
    for repair, first_line, times in reader.repairs():
        _warn(lines.path, first_line, repair + (f" ({times:,} times)" if times > 1 else ""))
    vocabulary, tables = reader.finish()
    scratch.rest()
    return Ngrams(vocabulary, [Level(*columns) for columns in tables], scratch=scratch)


def _read_section(reader: EntryReader, length: int, expected: int, threads: int) -> int:
    """How many entries it has. The threads pause after each round, for those that lack a link."""
    is_shared = length > 1 and expected >= LEAST_SHARED_ENTRIES
    workers = workers_for(threads) if is_shared else 0
    blocks, found = reader.blocks(length, expected), 0
    for first in blocks:
        some, stored = chain([first], islice(blocks, BLOCKS_PER_ROUND - 1)), []
        with closing(map_ahead(reader.link, some, workers)) as linked:
            for block in linked:
                found += reader.store(block)
                stored.append(block)
        for block in stored:
            reader.store_unlinked(block)
    return found


def refuse_model(first_lines: Sequence[str], name: str) -> None:
    """For what should be sentences."""
    if _HEADER.search("\n".join(first_lines[:MAX_PREAMBLE_LINES])):
        raise InputError(
            f"{name} is a language model in ARPA format, but sentences are needed here; "
            "to change a model, use `lmsearch convert` or `lmsearch prune`"
        )


def _skip_preamble(lines: Lines) -> None:
    for line in lines:
        if line.strip() == "\\data\\":
            return
        if found := _IRSTLM_START.fullmatch(line):
            raise lines.error(IRSTLM_FORMATS[found[1]])
        if lines.number > MAX_PREAMBLE_LINES:
            break
    raise FormatError(lines.path, 1, "not an ARPA model: it has no \\data\\ line near the top")


def _read_counts(lines: Lines) -> list[int]:
    counts: list[int] = []
    while not counts or not (lines.peek() or "\\").lstrip().startswith("\\"):
        expected = f"'ngram {len(counts) + 1}=COUNT'"
        match = _COUNT.fullmatch(_next_line(lines, expected))
        if not match or int(match[1]) != len(counts) + 1:
            raise lines.unexpected(expected)
        if len(counts) == MAX_ORDER:
            raise lines.error(f"the order is above the limit of {MAX_ORDER}")
        counts.append(int(match[2]))
    return counts


def _expect(lines: Lines, heading: str) -> None:
    if _next_line(lines, heading).strip() != heading:
        raise lines.unexpected(heading)


def _next_line(lines: Lines, expected: str) -> str:
    if lines.peek() is None:
        raise lines.error(f"the file ends before {expected}")
    return next(lines)


def _add_special_words(reader: EntryReader, path: str) -> None:
    for word in reader.unlisted_special_words():
        reader.set_special_word(word, UNLISTED_PROB)
        _warn(path, None, f"{SPECIAL_WORDS[word]} is missing, so it scores {UNLISTED_PROB:g}")


def _warn(path: str, line: int | None, what: str) -> None:
    warnings.warn(str(FormatError(path, line, what)), DataWarning, stacklevel=2)
