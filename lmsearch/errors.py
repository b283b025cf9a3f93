"""The exceptions and warnings of the package."""

import os


class Error(Exception):
    """The base of every error that lmsearch defines."""


class InputError(Error, ValueError):
    """An argument that cannot be used, such as a NaN weight or a cell from another chart."""


class LimitError(InputError):
    """Input past one of the limits in `docs/limits.md`."""


class FormatError(InputError):
    """A malformed file.

    Parameters
    ----------
    path : path
        The file.
    line : int or None
        Counted from 1, or None if no one line is at fault.
    cause : str
        What is wrong.
    """

    def __init__(self, path: str | os.PathLike[str], line: int | None, cause: str) -> None:
        super().__init__(path, line, cause)
        self.path = os.fspath(path)
        self.line = line
        self.cause = cause

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}, line {self.line}"
        return f"{place}: {self.cause}"


class MissingExtraError(Error, ImportError):
    """A package that one of lmsearch's extras installs is absent."""


class DataWarning(UserWarning):
    """Input that was used, but not exactly as it was given."""
