"""What each argument that names a file does with it, so that one check serves every command."""

import argparse
import os
from collections.abc import Iterator
from enum import Enum, auto
from typing import Any, NamedTuple

from lmsearch._util.files import is_stream, name_of
from lmsearch._util.overlaps import check_apart, check_read_once, check_writable
from lmsearch.cli.plugins import is_plugin
from lmsearch.errors import InputError


class Use(Enum):
    """A member is an argument's `type`."""

    READ = auto()  # By the command itself.
    LOAD = auto()  # Wherever the work runs, so by each worker of a cluster.
    MODEL = auto()  # As LOAD, unless it is MODULE:CLASS.
    NAMED_MODEL = auto()  # As MODEL, after any NAME=.
    READ_IF_THERE = auto()  # It may be a name on a hub.
    WRITE = auto()
    FILL = auto()  # A folder, which is made if need be.
    SPILL = auto()  # A folder for temporary files.

    def __call__(self, text: str) -> "str | Named":
        return Named.parse(text) if self is Use.NAMED_MODEL else text


class Named(NamedTuple):
    name: str | None
    source: str

    @classmethod
    def parse(cls, text: str) -> "Named":
        """A file whose own name holds an equals sign is still that file."""
        name, sign, source = text.partition("=")
        is_named = sign and name and not {"/", ":"} & set(name) and not os.path.exists(text)
        return cls(name, source) if is_named else cls(None, text)


LOADED = (Use.LOAD, Use.MODEL, Use.NAMED_MODEL)
INPUTS = (Use.READ, Use.READ_IF_THERE, *LOADED)


def uses_in(parser: argparse.ArgumentParser) -> dict[str, tuple[str, Use]]:
    """By attribute, each such argument's flag and use."""
    actions: list[argparse.Action] = vars(parser)["_actions"]  # argparse has no public list.
    return {
        action.dest: ((action.option_strings or [f"the {action.dest}"])[-1], action.type)
        for action in actions
        if isinstance(action.type, Use)
    }


def check_paths(options: argparse.Namespace) -> None:
    inputs = list(_paths(options, *INPUTS))
    check_read_once(inputs)
    check_apart([path for _, path in inputs], outputs_of(options))
    for _, path in _paths(options, Use.READ, *LOADED):
        if path != "-":
            os.stat(path)
    for _, path in _paths(options, Use.WRITE):
        if os.path.isdir(path):
            raise InputError(f"the output {path} is a folder")
        if not is_stream(path):
            check_writable(os.path.dirname(os.path.realpath(path)), path)
    for _, path in _paths(options, Use.SPILL):
        check_writable(path, path)


def outputs_of(options: argparse.Namespace) -> list[str]:
    return ["-", *(path for _, path in _paths(options, Use.WRITE, Use.FILL))]


def for_workers(options: argparse.Namespace) -> argparse.Namespace:
    """A copy whose paths mean the same in any current folder."""
    for _, path in _paths(options, *LOADED):
        if is_stream(path) and not os.path.isdir(path):
            raise InputError(f"each worker reads {name_of(path)} itself, so it must be a file")
    shared = (name for name, (_, use) in options.uses.items() if use in (*LOADED, Use.FILL))
    changes = {name: _absolute(getattr(options, name), options.uses[name][1]) for name in shared}
    return argparse.Namespace(**vars(options) | changes)


def _paths(options: argparse.Namespace, *uses: Use) -> Iterator[tuple[str, str]]:
    """Each after its flag."""
    for name, (flag, use) in options.uses.items():
        value = getattr(options, name)
        for item in value if isinstance(value, list) else [value]:
            path = item.source if isinstance(item, Named) else item
            if use in uses and _is_path(path, use):
                yield flag, path


def _is_path(value: object, use: Use) -> bool:
    return isinstance(value, str) and not (use in (Use.MODEL, Use.NAMED_MODEL) and is_plugin(value))


def _absolute(value: Any, use: Use) -> Any:
    if isinstance(value, list):
        return [_absolute(item, use) for item in value]
    if isinstance(value, Named):
        return Named(value.name, _absolute(value.source, use))
    return os.path.abspath(value) if _is_path(value, use) else value
