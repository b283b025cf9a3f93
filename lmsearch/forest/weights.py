"""Feature weights."""

import math
from collections.abc import Iterator, Mapping

from lmsearch._fast.text import split_words
from lmsearch.checks import finite_by_name
from lmsearch.files import StrPath, read_lines


class Weights(Mapping[str, float]):
    """A read-only mapping of finite weights. Search takes any mapping; a missing weight is 0."""

    def __init__(self, weights: Mapping[str, float] | None = None) -> None:
        self._weights = finite_by_name(weights or {}, "weight")

    def __getitem__(self, name: str) -> float:
        return self._weights[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._weights)

    def __len__(self) -> int:
        return len(self._weights)

    def __repr__(self) -> str:
        return f"Weights({self._weights})"

    def dot(self, features: Mapping[str, float]) -> float:
        """The weighted sum of some features."""
        return sum(self._weights.get(name, 0.0) * value for name, value in features.items())

    @classmethod
    def load(cls, path: StrPath) -> "Weights":
        """Reads `name value` or `name=value` pairs. `#` starts a comment; the last repeat wins."""
        weights: dict[str, float] = {}
        with read_lines(path) as lines:
            for line in lines:
                try:
                    weights.update(_pairs(line))
                except ValueError:
                    raise lines.unexpected("a name and a finite number") from None
        return cls(weights)


def _pairs(line: str) -> Iterator[tuple[str, float]]:
    fields = iter(split_words(line.replace("=", " ")))
    for name in fields:
        if name.startswith("#"):
            return
        value = float(next(fields, ""))
        if not math.isfinite(value):
            raise ValueError(value)
        yield name, value
