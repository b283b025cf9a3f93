"""The pieces of a command's work, which can be done here or on a cluster."""

import argparse
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple


class Output(NamedTuple):
    text: str
    warnings: Sequence[str] = ()
    totals: Any = None
    failure: Exception | None = None  # It ends the command, once the text has been written.


Load = Callable[[argparse.Namespace], Callable[[Any], Output]]
"""Loads a command's models, and gives the function that does one piece of its work."""
