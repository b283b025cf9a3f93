"""Checks of the values that callers pass in."""

import math
import operator
import sys
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, TypeVar

from lmsearch.errors import InputError

Item = TypeVar("Item")


def finite(value: Any, what: str) -> float:
    try:
        if math.isfinite(value):
            return float(value)
    except TypeError:
        raise TypeError(f"{what} must be a number, not {value!r}") from None
    except OverflowError:
        pass
    raise InputError(f"{what} must be finite, not {value!r}")


def finite_or_masked(score: Any, what: str) -> float:
    """A score of -inf masks an edge."""
    return -math.inf if isinstance(score, Real) and score == -math.inf else finite(score, what)


def finite_by_name(values: Mapping[str, float], what: str) -> dict[str, float]:
    checked = {}
    for name, value in dict(values).items():
        if not isinstance(name, str):
            raise TypeError(f"the name of a {what} must be a string, not {name!r}")
        checked[str.__str__(name)] = finite(value, f"the {what} {name!r}")
    return checked


def at_least(minimum: int, value: Any, what: str) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{what} must be an integer, not {value!r}") from None
    if number < minimum:
        raise InputError(f"{what} must be at least {minimum}, not {number}")
    return number


def listed(items: Iterable[Item], what: str) -> list[Item]:
    if not isinstance(items, Iterable):
        raise TypeError(f"expected a list of {what}, not {items!r}")
    return list(items)


def one_of(choices: Sequence[str], value: Any, what: str) -> None:
    if value not in choices:
        raise InputError(f"{what} must be one of {', '.join(choices)}, not {value!r}")


def method_name(owner: object, method: str) -> str:
    """As an error names a method of a user's class."""
    return f"{type(owner).__name__}.{method}"


def stacklevel_of_caller() -> int:
    """What makes a warning point at the user's own line, however deep in the package it arises."""
    level, frame = 1, sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("lmsearch."):
        level, frame = level + 1, frame.f_back
    return level
