"""Results go to standard output; progress and messages go to standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def emit(text: str) -> None:
    """Writes results at once, as UTF-8 whatever the locale, like every file that we read."""
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


def report(kind: str, message: object) -> None:
    print(f"lmsearch: {kind}: {message}", file=sys.stderr)


@contextmanager
def progress(unit: str, count_total: Callable[[], int | None]) -> Iterator[Callable[[int], None]]:
    """Yields a function that advances a bar, which shows only on a terminal.

    Results that go to the terminal are their own sign of progress, and a bar would garble them.
    """
    if not sys.stderr.isatty() or sys.stdout.isatty():
        yield lambda _: None
        return

    from rich import progress as bars  # Slow to import, and rarely needed in a pipeline.
    from rich.console import Console

    columns = bars.BarColumn(), bars.MofNCompleteColumn(), unit, bars.TimeElapsedColumn()
    with bars.Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task(unit, total=count_total())
        yield lambda steps: bar.advance(task, steps)
