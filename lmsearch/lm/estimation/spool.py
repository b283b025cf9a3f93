"""An array on disk."""

import errno
import os
import tempfile
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lmsearch.lm.scratch import in_temp_folder

Array = NDArray[Any]


class Spool:
    """Records in a temporary file. Any number of threads can read at once."""

    def __init__(self, dtype: DTypeLike, folder: str) -> None:
        self.dtype = np.dtype(dtype)
        self._folder = folder
        self._size = 0
        try:
            self._file = tempfile.TemporaryFile(buffering=0, dir=folder)  # noqa: SIM115
        except OSError as error:
            raise in_temp_folder(error, self._folder) from None

    def __len__(self) -> int:
        return self._size

    def close(self) -> None:
        self._file.close()

    def append(self, records: Array) -> None:
        self.write(self._size, records)

    def write(self, start: int, records: Array) -> None:
        data = records.ravel().view(np.uint8)
        offset = start * self.dtype.itemsize
        done = 0
        try:
            while done < len(data):
                done += os.pwrite(self._file.fileno(), data[done:].data, offset + done)
        except OSError as error:
            raise in_temp_folder(error, self._folder) from None
        self._size = max(self._size, start + len(records))

    def read(self, start: int, stop: int) -> Array:
        records = np.empty(min(stop, self._size) - start, self.dtype)
        data = records.ravel().view(np.uint8)
        offset = start * self.dtype.itemsize
        done = 0
        while done < len(data):
            count = os.preadv(self._file.fileno(), [data[done:].data], offset + done)
            if not count:
                raise in_temp_folder(OSError(errno.EIO, "it has been cut short"), self._folder)
            done += count
        return records

    def chunks(self, size: int, start: int = 0, stop: int | None = None) -> Iterator[Array]:
        stop = self._size if stop is None else stop
        for first in range(start, stop, size):
            yield self.read(first, min(first + size, stop))
