"""An output folder: one run works in it at a time, and removes only what it has listed."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lmsearch._util.files import StrPath, write_atomically
from lmsearch.errors import FormatError, InputError

LOCK = ".lmsearch-lock"
MANIFEST = ".lmsearch-manifest"


@contextmanager
def claimed(path: StrPath) -> Iterator[Path]:
    """Makes the folder if need be, and takes it away again if nothing was put in it."""
    from filelock import FileLock, Timeout  # It is slow to import, and few commands need it.

    folder = Path(path)
    made = [place for place in (folder, *folder.parents) if not place.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"another run is writing to {path}; wait, or name another folder"
        ) from None
    try:
        yield folder
    finally:
        (folder / LOCK).unlink(missing_ok=True)
        lock.release()
        for place in made:
            _remove_if_empty(place)


class Manifest:
    """A file that lists what is ours in a folder, so that even a killed run's can be removed."""

    def __init__(self, folder: Path) -> None:
        path = folder / MANIFEST
        self._folder, self._path = folder, path
        try:
            self._names = list(map(Path, json.loads(path.read_bytes()))) if path.exists() else []
            if any(name.is_absolute() or ".." in name.parts for name in self._names):
                raise ValueError("it names a file outside its folder")
        except (ValueError, TypeError) as error:
            raise FormatError(path, None, f"the file is damaged: {error}") from None

    def add(self, *paths: Path) -> None:
        """Call it before they are made."""
        names = [path.relative_to(self._folder) for path in paths]
        self._names = list(dict.fromkeys([*self._names, *names]))
        with write_atomically(self._path) as stream:
            stream.write(json.dumps(list(map(str, self._names)), indent=1).encode())

    def remove_all_but(self, kept: Iterable[Path]) -> None:
        """With the manifest itself, and the folders that this leaves empty."""
        listed = {self._folder / name for name in self._names}
        for path in [*listed.difference(kept), self._path]:
            path.unlink(missing_ok=True)
            for folder in path.relative_to(self._folder).parents[:-1]:
                _remove_if_empty(self._folder / folder)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
