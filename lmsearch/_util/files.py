"""Opens every file, plain or compressed. The path `-` is standard input or output."""

import bz2
import errno
import lzma
import os
import re
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from io import BufferedIOBase
from itertools import repeat, takewhile
from pathlib import Path
from typing import Any, BinaryIO, cast

from xopen import xopen

from lmsearch._fast.core import Lines
from lmsearch._util.threads import map_ahead
from lmsearch.errors import FormatError

StrPath = str | os.PathLike[str]

BLOCK_BYTES = 1 << 18
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
MOST_LINKS = 40  # Linux follows no more.

_DECOMPRESSORS: dict[type, Callable[[], Any]] = {
    bz2.BZ2File: bz2.BZ2Decompressor,
    lzma.LZMAFile: lzma.LZMADecompressor,
}
_DESCRIPTOR = re.compile(r"(?P<owner>/dev|/proc/[0-9]+)(/task/[0-9]+)?/fd/(?P<number>[0-9]{1,9})")


def name_of(path: StrPath) -> str:
    return "standard input" if path == "-" else os.fspath(path)


@contextmanager
def read_lines(path: StrPath, *, ahead: bool = False) -> Iterator[Lines]:
    """The lines of a UTF-8 file, each as soon as it arrives."""
    with read_chunks(path, ahead=ahead) as chunks:
        yield Lines(chunks, name_of(path))


@contextmanager
def read_chunks(path: StrPath, *, ahead: bool = False) -> Iterator[Iterator[bytes]]:
    """The bytes of a file, decompressed if need be; with `ahead`, on a second thread."""
    name = name_of(path)
    with ExitStack() as stack:
        number = 0 if path == "-" else stack.enter_context(open(path, "rb")).fileno()
        # A reader of our own: a thread left waiting on `sys.stdin` would abort the exit. It has no
        # name, so xopen goes by content, which tells all but the zstd that `pzstd` writes.
        raw = stack.enter_context(open(number, "rb", closefd=False))
        named = "zst" if name.endswith(".zst") else None
        stream = stack.enter_context(closing(xopen(raw, "rb", threads=0, format=named)))
        fault = "is not zstd as its name says, or is damaged" if named else "is damaged"
        pieces = iter(partial(cast(BufferedIOBase, stream).read1, BLOCK_BYTES), b"")
        if start_stream := _DECOMPRESSORS.get(type(stream)):
            pieces = _every_stream(raw, start_stream)
        chunks = _chunks(pieces, name, fault)
        # Not from a pipe, where Ctrl-C would have to wait for the thread's next chunk.
        if ahead and stream is not raw and raw.seekable():
            drawn = stack.enter_context(closing(map_ahead(partial(next, chunks), repeat(b""), 1)))
            yield takewhile(bool, drawn)
        else:
            yield chunks


def _every_stream(raw: BufferedIOBase, start_stream: Callable[[], Any]) -> Iterator[bytes]:
    """Python's own readers stop in silence at any bytes after a stream, even xz's padding."""
    data = b""
    while data or (data := raw.read1(BLOCK_BYTES)):
        if data := data.lstrip(b"\0"):
            stream = start_stream()
            while not stream.eof:
                if stream.needs_input and not (data or (data := raw.read1(BLOCK_BYTES))):
                    raise EOFError("it ends within a compressed stream")
                yield stream.decompress(data, BLOCK_BYTES)
                data = b""
            data = stream.unused_data


def _chunks(pieces: Iterator[bytes], name: str, fault: str) -> Iterator[bytes]:
    try:
        yield from filter(None, pieces)
    except MemoryError:
        raise
    except Exception as error:  # Each decompressor has exception classes of its own.
        raise FormatError(name, None, f"the file {fault} or cut short ({error})") from error


def is_stream(path: StrPath) -> bool:
    """Whether the path names a device, a pipe or an open descriptor, and no file to replace."""
    is_special = os.path.exists(path) and not os.path.isfile(path)
    return path == "-" or is_special or _descriptor_at(path) is not None


def is_at_hand(path: StrPath) -> bool:
    """Whether reading never waits for a writer, as it can with a pipe or a terminal."""
    return stat.S_ISREG(os.stat(0 if path == "-" else path).st_mode)


def _descriptor_at(path: StrPath) -> re.Match[str] | None:
    """Follows links one by one, since `realpath` would go on to the descriptor's file."""
    for _ in range(MOST_LINKS):
        folder, name = os.path.split(path)
        place = os.path.join(os.path.realpath(folder), name)
        if (found := _DESCRIPTOR.fullmatch(place)) or not os.path.islink(place):
            return found
        path = os.path.join(folder, os.readlink(place))
    return None


def _open_stream(path: StrPath) -> BinaryIO:
    """Writes to a descriptor itself: opening its file again would lose its place there."""
    if path == "-":
        return open(1, "wb", closefd=False)
    found = _descriptor_at(path)
    if found and found["owner"] in ("/dev", os.path.realpath("/proc/self")):
        return open(int(found["number"]), "wb", closefd=False)
    return open(path, "ab") if found else open(path, "wb")


@contextmanager
def write_atomically(path: StrPath) -> Iterator[BinaryIO]:
    """A stream, compressed as the suffix says, that replaces `path` only once it is whole.

    A path that `is_stream` gets the bytes as they come, uncompressed.
    """
    if is_stream(path):
        try:
            with _open_stream(path) as device:
                yield device
        except OSError as error:
            if error.errno == errno.EBADF and path != "-":
                error.filename = os.fspath(path)
            raise
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".lmsearch-{os.urandom(4).hex()}{Path(path).suffix}")
    try:
        with xopen(draft, "wb", threads=0) as stream:
            yield stream
        _sync(draft)  # Or a power cut could leave the new name on an empty file.
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
        sync_folder(target.parent)
    except OSError as error:
        if error.filename == os.fspath(draft) or (error.errno in NO_ROOM and not error.filename):
            error.filename = os.fspath(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def sync_folder(folder: StrPath) -> None:
    with suppress(OSError):  # Not every file system can, and not every folder can be opened.
        _sync(folder)


def _sync(path: StrPath) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
