"""Spreads a command's work over a cluster. Dask runs a lost worker's tasks again elsewhere."""

import argparse
import os
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from lmsearch._util.cluster import connect, thread_total
from lmsearch._util.streams import map_in_order
from lmsearch.cli.running.work import Load, Output
from lmsearch.errors import DataWarning

TASKS_PER_THREAD = 4  # In flight, so that no worker waits for the network.
KEPT_RUNS = 2  # A worker forgets the models of runs older than these.

_loaded: dict[str, tuple[Callable[[Any], Output], list[str]]] = {}  # With the load's warnings.
_loading = threading.Lock()


def map_on_cluster(
    load: Load, options: argparse.Namespace, tasks: Iterable[Any]
) -> Iterator[Output]:
    run = os.urandom(16).hex()
    with connect(options.scheduler) as client:

        def remotely(task: Any) -> Any:
            return client.submit(_Task(run, load, options, task), pure=False).result()

        reported: set[str] = set()
        in_flight = TASKS_PER_THREAD * thread_total(client)
        for output, complaints in map_in_order(remotely, tasks, in_flight):
            fresh = [complaint for complaint in complaints if complaint not in reported]
            reported.update(fresh)
            yield output._replace(warnings=[*fresh, *output.warnings])


class _Task:
    """A class and not arguments, which Dask would search for futures and keys."""

    def __init__(self, run: str, load: Load, options: argparse.Namespace, task: Any) -> None:
        self.run, self.load, self.options, self.task = run, load, options, task

    def __call__(self) -> tuple[Output, list[str]]:
        with _loading:
            if self.run not in _loaded:
                while len(_loaded) >= KEPT_RUNS:
                    del _loaded[next(iter(_loaded))]
                with warnings.catch_warnings(record=True) as caught:
                    warnings.simplefilter("always", DataWarning)
                    work = self.load(self.options)
                _loaded[self.run] = work, [str(warning.message) for warning in caught]
            work, complaints = _loaded[self.run]
        return work(self.task), complaints
