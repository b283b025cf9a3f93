"""Maps binary files, and remembers those that were whole, so that each is checked only once."""

import mmap
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.core import MappedFile
from lmsearch._util.files import StrPath, is_stream
from lmsearch.lm.scratch import aligned_zeros

Bytes = NDArray[np.uint8]

ALWAYS_VERIFIED_BYTES = 8 << 20  # A checksum over this much takes a few milliseconds.
TICK_SECONDS = 0.02  # Within this, the system may give two changes of a file the same time.


class Image(NamedTuple):
    """A file's bytes."""

    data: Bytes
    file: MappedFile | None = None  # If they are mapped.
    status: os.stat_result | None = None  # If they lie on disk as they are.

    @contextmanager
    def verifying(self, verify: bool | None) -> Iterator[bool]:
        """Says whether to check it all through, and notes a check that raised nothing."""
        status = self.status if len(self.data) > ALWAYS_VERIFIED_BYTES else None
        is_due = not (status and _was_whole(status)) if verify is None else verify
        if is_due and status:
            _await_tick(status)
        yield is_due
        if self.file:
            self.file.check()
        if is_due and status:
            _note_whole(status)


def map_file(path: StrPath) -> Image:
    with open(path, "rb") as file:
        status = os.fstat(file.fileno())
        pages: Any = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        mapped: Any = MappedFile(pages, file.fileno(), os.fspath(path))
    # A fault then reads a whole huge page, which is wasted on a file that cannot stay in memory.
    memory = mmap.PAGESIZE * os.sysconf("SC_PHYS_PAGES")
    if hasattr(mmap, "MADV_HUGEPAGE") and 2 * len(pages) < memory:
        with suppress(OSError):
            pages.madvise(mmap.MADV_HUGEPAGE)
    return Image(np.frombuffer(mapped, np.uint8), mapped, status)


def read_file(path: StrPath) -> Image:
    with open(path, "rb") as file:
        status = os.fstat(file.fileno())
        data = aligned_zeros(status.st_size)
        return Image(data[: file.readinto(data.data)], None, status)


def note_written(path: StrPath) -> None:
    """A file that we have just written needs no check."""
    if not is_stream(path) and (status := os.stat(path)).st_size > ALWAYS_VERIFIED_BYTES:
        _await_tick(status)
        _note_whole(status)


def _await_tick(status: os.stat_result) -> None:
    """After this, any change to the file shows in its times."""
    if abs(time.time() - status.st_ctime) < TICK_SECONDS:
        time.sleep(TICK_SECONDS)


def _note_of(status: os.stat_result) -> tuple[str, bytes]:
    """Its path and its content. No program can set a file's time of change."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    content = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}\n"
    return f"{cache}/lmsearch/verified/{status.st_dev}-{status.st_ino}", content.encode()


def _was_whole(status: os.stat_result) -> bool:
    path, content = _note_of(status)
    with suppress(OSError), open(path, "rb", buffering=0) as note:
        return note.read() == content
    return False


def _note_whole(status: os.stat_result) -> None:
    path, content = _note_of(status)
    with suppress(OSError):  # With no cache, each load checks.
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(content)
