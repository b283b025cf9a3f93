"""Joins the pieces that several threads want read, so that their sentences share each pass."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from lmsearch.errors import LimitError
from lmsearch.lm.neural.pieces import Piece


@dataclass
class _Request:
    pieces: Sequence[Piece]
    scores: list[Any] | None = None


class Batcher:
    """Whichever thread gets the network also serves those that are waiting for it."""

    def __init__(self, read: Callable[[Sequence[Piece]], list[Any]]) -> None:
        self._read, self._waiting, self.lock = read, deque[_Request](), threading.Lock()

    def read(self, pieces: Sequence[Piece]) -> list[Any]:
        if not pieces:
            return []
        request = _Request(pieces)
        self._waiting.append(request)
        with self.lock:
            if request.scores is None:
                self._serve_all()
            if request.scores is None:
                request.scores = self._read(pieces)
        return request.scores

    def _serve_all(self) -> None:
        """If one sentence is past a limit, each thread is left to read its own."""
        requests = [self._waiting.popleft() for _ in range(len(self._waiting))]
        with suppress(LimitError):
            if pieces := [piece for request in requests for piece in request.pieces]:
                scores = iter(self._read(pieces))
                for request in requests:
                    request.scores = list(islice(scores, len(request.pieces)))
