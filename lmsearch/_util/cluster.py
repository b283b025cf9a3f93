"""Reaches a Dask cluster that the user has started. Nothing here starts one, or listens."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lmsearch._util.extras import import_extra
from lmsearch.errors import DataWarning, Error, InputError

CONNECT_SECONDS = 10
WORKER_SECONDS = 60


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A client of the scheduler at this address, once it has a worker."""
    distributed = import_extra("distributed", "cluster")
    if not address:
        raise InputError("the scheduler's address is empty")  # Dask would start a cluster.
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address} ({error}); start one with `dask scheduler`"
        ) from None
    with client:
        if not client.nthreads():
            message = f"{address} has no workers yet; waiting up to {WORKER_SECONDS} seconds"
            warnings.warn(message, DataWarning, stacklevel=3)
        try:
            client.wait_for_workers(1, WORKER_SECONDS)
        except distributed.TimeoutError:
            raise InputError(f"{address} has no workers; start some with `dask worker`") from None
        try:
            yield client
        except (distributed.KilledWorker, distributed.CancelledError) as error:
            raise Error(f"the cluster gave up on the work: {error}") from None


def thread_total(client: Any) -> int:
    return max(1, sum(client.nthreads().values()))
