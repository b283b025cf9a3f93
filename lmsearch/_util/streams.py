"""Spreads a stream of work over threads."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from queue import Queue, SimpleQueue
from typing import TypeVar

Item = TypeVar("Item")
Returned = TypeVar("Returned")

BACKLOG_PER_THREAD = 16  # Enough that one long sentence leaves no thread idle.


def map_in_order(
    function: Callable[[Item], Returned], items: Iterable[Item], threads: int
) -> Iterator[Returned]:
    """Like `map`: in order, in bounded memory, and never holding a result back for more input.

    The threads are daemons, unlike an executor's, so that Ctrl-C need not wait for them.
    """
    if threads == 1:
        yield from map(function, items)
        return
    jobs: SimpleQueue[tuple[Item, Future[Returned]] | None] = SimpleQueue()
    pending: Queue[Future[Returned] | None] = Queue(BACKLOG_PER_THREAD * threads)

    def read() -> None:
        try:
            for item in items:
                future: Future[Returned] = Future()
                pending.put(future)
                jobs.put((item, future))
        except Exception as error:
            failure: Future[Returned] = Future()
            failure.set_exception(error)
            pending.put(failure)
        pending.put(None)
        for _ in range(threads):
            jobs.put(None)

    def work() -> None:
        for item, future in iter(jobs.get, None):
            try:
                future.set_result(function(item))
            except Exception as error:
                future.set_exception(error)

    for target in [read] + [work] * threads:
        threading.Thread(target=target, daemon=True).start()
    for future in iter(pending.get, None):
        yield future.result()
