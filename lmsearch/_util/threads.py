"""Runs compiled work on threads, in order and in bounded memory."""

import os
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from lmsearch._util.checks import at_least

Item = TypeVar("Item")
Returned = TypeVar("Returned")

MOST_DEFAULT_THREADS = 8  # One thread feeds the others, and cannot keep more than this busy.


def thread_count(threads: int | None) -> int:
    """The number asked for, or by default one for each core that the process may use."""
    if threads is None:
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
        return min(cores or 1, MOST_DEFAULT_THREADS)
    return at_least(1, threads, "threads")


def map_ahead(
    function: Callable[[Item], Returned], items: Iterable[Item], workers: int
) -> Generator[Returned, None, None]:
    """Like `map`. The items are drawn on the caller's thread; with no workers, so is all else."""
    if not workers:
        yield from map(function, items)
        return
    pending: deque[Future[Returned]] = deque()
    pool = ThreadPoolExecutor(workers)
    try:
        for item in items:
            try:
                pending.append(pool.submit(function, item))
            except RuntimeError as error:  # The system has no room for another thread's stack.
                raise MemoryError(str(error)) from error
            if len(pending) > workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def workers_for(threads: int) -> int:
    return threads if threads > 1 else 0
