"""The `lmsearch` command."""

import argparse
import gc
import os
import signal
import sys
import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any

from lmsearch._version import __version__
from lmsearch.cli.running.console import report, warn_once
from lmsearch.cli.running.signals import EXIT_BASE, exiting_at_once, unwinding
from lmsearch.errors import DataWarning, Error

COMMANDS = (
    *("demo", "train", "decode", "explain", "compare", "rescore", "extract", "align", "tune"),
    *("estimate", "convert", "interpolate", "prune", "score", "parser"),
)


def main(arguments: Sequence[str] | None = None) -> int:
    with exiting_at_once():
        options = _start(sys.argv[1:] if arguments is None else arguments)
    try:
        with unwinding(), warnings.catch_warnings():
            warnings.simplefilter("always", DataWarning)
            warnings.showwarning = lambda message, *_, **__: warn_once(str(message))
            options.run(options)
    except KeyboardInterrupt:
        return EXIT_BASE + signal.SIGINT
    except BrokenPipeError:
        # Python flushes standard output at exit, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_BASE + signal.SIGPIPE
    except OSError as error:
        report("error", f"{error.filename}: {error.strerror}" if error.filename else error)
    except MemoryError:
        report("error", "out of memory")
    except Error as error:
        report("error", error)
    else:
        return 0
    return 1


def _start(arguments: Sequence[str]) -> argparse.Namespace:
    """Imports the command that is named, or else all of them, and reads its options."""
    # Idle threads of NumPy's OpenBLAS spin for 2**this cycles. By default that is 0.1 s for each.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    named = [name for name in arguments[:1] if name in COMMANDS]
    gc.disable()  # What imports make lasts until the exit, so no collection need look at it.
    try:
        return _parser(named or COMMANDS).parse_args(arguments)
    finally:
        gc.freeze()
        gc.enable()


def _parser(names: Sequence[str] = COMMANDS) -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="lmsearch",
        description="Language-model search for syntactic machine translation.",
        epilog="example: lmsearch demo",
    )
    top.add_argument("--version", action="version", version=f"lmsearch {__version__}")
    _add_commands(top, {name: import_module(f"lmsearch.cli.commands.{name}") for name in names})
    return top


def _add_commands(parent: argparse.ArgumentParser, modules: Mapping[str, ModuleType]) -> None:
    from lmsearch.cli.paths import uses_in  # Not at the top, where Ctrl-C is not yet handled.

    commands = parent.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, module in modules.items():
        command = commands.add_parser(
            name,
            help=module.SUMMARY,
            description=module.SUMMARY,
            epilog=f"example:\n  {module.EXAMPLE}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,  # An abbreviation would break when a later flag shares it.
        )
        if hasattr(module, "COMMANDS"):
            _add_commands(command, module.COMMANDS)
        else:
            command.register("action", None, _Once)
            module.add_arguments(command)
            command.set_defaults(run=partial(_run, module.__name__), uses=uses_in(command))


def _run(name: str, options: argparse.Namespace) -> None:
    """A command's `complete`, if it has one, checks flags and adds the paths that they imply."""
    from lmsearch.cli.paths import check_paths

    command = import_module(name)
    if hasattr(command, "complete"):
        command.complete(options)
    check_paths(options)
    command.run(options)


class _Once(argparse.Action):
    """A second use of a flag adds to a list, but never overrides a value in silence."""

    def __call__(self, parser: Any, options: Any, value: Any, flag: str | None = None) -> None:
        given = vars(options).setdefault("given", set())
        if self.dest in given and isinstance(value, list):
            value = [*getattr(options, self.dest), *value]
        elif self.dest in given:
            parser.error(f"this command takes {flag} only once")
        given.add(self.dest)
        setattr(options, self.dest, value)
