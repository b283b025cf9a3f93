"""Ends a command quietly on Ctrl-C, a hang-up or a kill, and leaves no half-written file."""

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

STOPPING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
EXIT_BASE = 128


@contextmanager
def exiting_at_once() -> Iterator[None]:
    """For imports, which have nothing to clean up, and can swallow an exception or print it."""
    with _handled(lambda number: os._exit(EXIT_BASE + number)):
        yield


@contextmanager
def unwinding() -> Iterator[None]:
    """Makes a signal an exception, and then an exit, whatever a library has turned it into."""
    received = []

    def stop(number: int) -> None:
        received.append(number)
        # A terminal that closes hangs up twice, and the second would cut the cleaning short.
        if number != signal.SIGHUP or len(received) == 1:
            raise KeyboardInterrupt

    try:
        with _handled(stop):
            yield
    except BaseException:
        if not received:
            raise
        raise SystemExit(EXIT_BASE + received[0]) from None


@contextmanager
def _handled(handle: Callable[[int], None]) -> Iterator[None]:
    """A signal that is ignored, as under `nohup`, stays so."""
    heeded = [number for number in STOPPING if signal.getsignal(number) != signal.SIG_IGN]
    former = [signal.signal(number, lambda number, _: handle(number)) for number in heeded]
    try:
        yield
    finally:
        for number, handler in zip(heeded, former, strict=True):
            signal.signal(number, handler)
