"""Refuses, before any work, paths that would destroy or starve one another."""

import errno
import os
import stat
from collections.abc import Iterable
from pathlib import Path

from lmsearch._util.files import StrPath, is_stream, name_of
from lmsearch.errors import InputError

STANDARD_INPUT, STANDARD_OUTPUT = 0, 1


def check_apart(inputs: Iterable[StrPath], outputs: Iterable[StrPath]) -> None:
    """No output is an input, by any link, or a file in an input's folder, or another output."""
    read = [(path, found) for path in inputs if (found := _status(path, STANDARD_INPUT))]
    places: dict[str, StrPath] = {}
    for output in outputs:
        name, place = "standard output" if output == "-" else output, os.path.realpath(output)
        if not is_stream(output) and place in places:
            raise InputError(f"two outputs would both be written to {name}")
        places[place] = output
        written = _status(output, STANDARD_OUTPUT)
        if written is None or not (stat.S_ISREG(written.st_mode) or stat.S_ISDIR(written.st_mode)):
            continue
        folders = [] if is_stream(output) else [folder.stat() for folder in Path(place).parents]
        for path, status in read:
            if os.path.samestat(status, written):
                cause = f"the output {name} is also an input, as {name_of(path)}"
                raise InputError(f"{cause}; name another output")
            if any(os.path.samestat(status, folder) for folder in folders):
                raise InputError(f"the output {name} would replace a file of the input {path}")


def check_read_once(inputs: Iterable[tuple[str, StrPath]]) -> None:
    """Each input comes after what names it. A pipe's second reader would get nothing."""
    readers: dict[tuple[int, int], str] = {}
    for reader, path in inputs:
        status = _status(path, STANDARD_INPUT)
        if status and (path == "-" or stat.S_ISFIFO(status.st_mode)):
            if other := readers.get((status.st_dev, status.st_ino)):
                raise InputError(f"{other} and {reader} cannot both read {name_of(path)}")
            readers[status.st_dev, status.st_ino] = reader


def check_writable(folder: StrPath, name: StrPath) -> None:
    """`name` is for the error."""
    if not os.path.isdir(folder):
        raise OSError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(name))
    if not os.access(folder, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(name))


def _status(path: StrPath, standard: int) -> os.stat_result | None:
    try:
        return os.stat(standard if path == "-" else path)
    except (OSError, ValueError):  # Whoever opens it says why.
        return None
