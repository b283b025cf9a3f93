"""What an estimate may use: memory, threads and temporary files."""

import os
import tempfile
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing

from numpy.typing import DTypeLike

from lmsearch._util.files import StrPath
from lmsearch._util.progress import Advance, progress_bar
from lmsearch._util.threads import Item, Returned, map_ahead, thread_count, workers_for
from lmsearch.lm.estimation.spool import Spool
from lmsearch.lm.scratch import parse_memory

USABLE_SHARE = 0.6  # The rest is for the interpreter, the vocabulary and the allocator's slack.
MOST_BLOCK_TOKENS = 1 << 21  # Larger blocks sort slower, and keep Ctrl-C waiting.
MOST_CHUNK_ROWS = 1 << 16


class Workspace(ExitStack):
    """Leaving it frees every temporary file. They have no names, so not even a kill leaves one."""

    def __init__(
        self,
        order: int,
        memory: int | str,
        threads: int | None,
        temp_dir: StrPath | None,
        show_progress: bool,
    ) -> None:
        super().__init__()
        self.threads = thread_count(threads)
        self.memory = int(parse_memory(memory) * USABLE_SHARE)
        self._folder = tempfile.gettempdir() if temp_dir is None else os.fspath(temp_dir)
        self._show_progress = show_progress
        in_flight = self.threads + 2
        self.block_tokens = self.rows(in_flight * (32 + 4 * order), MOST_BLOCK_TOKENS)
        self.chunk_rows = self.rows(in_flight * (200 + 100 * order), MOST_CHUNK_ROWS)

    def rows(self, bytes_per_row: int, most: int) -> int:
        return max(1, min(self.memory // bytes_per_row, most))

    def spool(self, dtype: DTypeLike) -> Spool:
        return self.enter_context(closing(Spool(dtype, self._folder)))

    def map(
        self, function: Callable[[Item], Returned], items: Iterable[Item]
    ) -> Iterator[Returned]:
        return self._joined(map_ahead(function, items, workers_for(self.threads)))

    def pipe(
        self, function: Callable[[Item], Returned], items: Iterable[Item]
    ) -> Iterator[Returned]:
        """As `map`, for a function whose calls must not overlap."""
        return self._joined(map_ahead(function, items, min(1, workers_for(self.threads))))

    def stage(self, label: str, total: int | None) -> AbstractContextManager[Advance]:
        return progress_bar(label, total, enabled=self._show_progress)

    def _joined(self, outcomes: Generator[Returned, None, None]) -> Iterator[Returned]:
        """After a failure, the threads stop before their files are closed."""
        return self.enter_context(closing(outcomes))
