"""Results go to standard output; progress and messages go to standard error."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import lru_cache

from lmsearch._util.progress import Advance, progress_bar
from lmsearch.errors import FormatError


def emit(text: str) -> None:
    """Writes results at once, as UTF-8 whatever the locale, like every file that we read."""
    sys.stdout.buffer.write(text.encode(errors="surrogateescape"))  # As in a file's name.
    sys.stdout.buffer.flush()


def report(kind: str, message: object) -> None:
    print(f"lmsearch: {kind}: {message}", file=sys.stderr)


@lru_cache(maxsize=4096)
def warn_once(message: str) -> None:
    """Each sentence can give cause for the same warning."""
    report("warning", message)


def progress(unit: str, count_total: Callable[[], int | None]) -> AbstractContextManager[Advance]:
    """Results that go to the terminal are their own progress, and a bar would garble them."""
    shown = sys.stderr.isatty() and not sys.stdout.isatty()
    total = None
    with suppress(FormatError):  # The work meets it too, after the records that come before it.
        total = count_total() if shown else None
    return progress_bar(unit, total, enabled=shown)
