"""Room for the arrays that building a model needs, within a budget of private memory."""

import math
import mmap
import os
import re
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lmsearch._util.checks import at_least
from lmsearch._util.files import StrPath
from lmsearch._util.threads import thread_count
from lmsearch.errors import InputError

DEFAULT_MEMORY = "1G"
MIN_MEMORY = 1 << 20
UNITS = "BKMGT"
ARRAY_SHARE = 0.3  # The rest is for temporaries, the vocabulary and the allocator's slack.
MOST_SLICE_ROWS = 1 << 17
MEMORY_PER_SLICE_ROW = 512
MEMORY_PER_THREAD = 32 << 20  # Its stack and its blocks of text, within the share for temporaries.
SMALL_BYTES = 1 << 14  # Not worth a file.
CACHE_LINE = 64


def parse_memory(memory: int | str) -> int:
    """Bytes, from a number or from text such as `300M` or `1.5GB`."""
    if isinstance(memory, str):
        match = re.fullmatch(r"\s*(\d+\.?\d*)\s*(B|[KMGT](?:I?B)?)\s*", memory.upper(), re.ASCII)
        if not match:
            example = "such as 300M or 4G"
            raise InputError(f"memory must be a number and a unit, {example}, not {memory!r}")
        size = int(float(match[1]) * 1024 ** UNITS.index(match[2][0]))
    else:
        size = at_least(1, memory, "memory")
    if size < MIN_MEMORY:
        raise InputError(f"memory must be at least {MIN_MEMORY >> 20}M, not {memory!r}")
    return size


def in_temp_folder(error: OSError, folder: str) -> OSError:
    cause = f"{error.strerror}, for a temporary file; --temp-dir chooses their folder"
    return OSError(error.errno, cause, folder)


def aligned_zeros(size: int) -> NDArray[np.uint8]:
    """They start a cache line, as a bucket of the probing store should."""
    data = np.zeros(size + CACHE_LINE, np.uint8)
    return data[-data.ctypes.data % CACHE_LINE :][:size]


class Scratch:
    """Arrays are private while `memory` lasts, and after that are mapped from nameless files.

    Code that has one takes every array as long as a level from `zeros`, and works on it by
    `slices` or in compiled loops, so that NumPy makes no temporary of that size.
    """

    def __init__(self, memory: int | str | None = None, temp_dir: StrPath | None = None) -> None:
        self._room = math.inf
        self._slice_rows = MOST_SLICE_ROWS
        self.threads = thread_count(None)
        if memory is not None:
            self._room = parse_memory(memory) * ARRAY_SHARE
            rows = math.ceil(parse_memory(memory) / MEMORY_PER_SLICE_ROW)
            self._slice_rows = min(rows, MOST_SLICE_ROWS)
            self.threads = min(self.threads, max(1, parse_memory(memory) // MEMORY_PER_THREAD))
        self._folder = temp_dir
        self._maps: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()

    def zeros(self, count: int, dtype: DTypeLike) -> NDArray[Any]:
        size = count * np.dtype(dtype).itemsize
        if size > max(self._room, SMALL_BYTES):
            return np.frombuffer(self._map(size), dtype)
        data = aligned_zeros(size)
        self._room -= size
        weakref.finalize(data.base, self._give_back, size)
        return data.view(dtype)

    def copy(self, array: NDArray[Any]) -> NDArray[Any]:
        copy = self.zeros(len(array), array.dtype)
        copy[:] = array
        return copy

    def slices(self, count: int) -> Iterator[slice]:
        for start in range(0, count, self._slice_rows):
            yield slice(start, min(start + self._slice_rows, count))

    def rest(self) -> None:
        """Lets go of the mapped pages, which keep their contents. Call it between stages."""
        for mapped in self._maps:
            mapped.madvise(mmap.MADV_DONTNEED)

    def _give_back(self, size: int) -> None:
        self._room += size

    def _map(self, size: int) -> mmap.mmap:
        folder = tempfile.gettempdir() if self._folder is None else os.fspath(self._folder)
        try:
            with tempfile.TemporaryFile(dir=folder) as file:
                file.truncate(size)
                # A full disk kills a process that stores into a mapped hole.
                if hasattr(os, "posix_fallocate"):
                    os.posix_fallocate(file.fileno(), 0, size)
                mapped = mmap.mmap(file.fileno(), size)
        except OSError as error:
            raise in_temp_folder(error, folder) from None
        with suppress(AttributeError, OSError):  # Hash tables gain much, where the system has them.
            mapped.madvise(mmap.MADV_HUGEPAGE)
        self._maps.add(mapped)
        return mapped
