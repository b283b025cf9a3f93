"""Progress bars, on standard error and only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Advance = Callable[[int], None]


@contextmanager
def progress_bar(label: str, total: int | None, *, enabled: bool = True) -> Iterator[Advance]:
    """Yields a function that takes the number of steps just done."""
    if not enabled or not sys.stderr.isatty():
        yield lambda _: None
        return

    from rich import progress as bars  # Slow to import, and rarely needed in a pipeline.
    from rich.console import Console

    columns = bars.BarColumn(), bars.MofNCompleteColumn(), label, bars.TimeElapsedColumn()
    with bars.Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task(label, total=total)
        yield lambda steps: bar.advance(task, steps)
