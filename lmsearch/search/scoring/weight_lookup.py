"""A caller's weights, at a cost that does not grow with those that a search never uses."""

from collections.abc import Iterator, Mapping

from lmsearch._util.checks import finite, finite_by_name
from lmsearch.forest.weights import Weights

MOST_COPIED = 1000  # Of a larger table, each weight is checked and kept when it is first used.


class WeightLookup(Mapping[str, float]):
    def __init__(self, weights: Mapping[str, float]) -> None:
        self._is_fixed = type(weights) is Weights
        if not self._is_fixed and not (isinstance(weights, Mapping) and len(weights) > MOST_COPIED):
            weights = finite_by_name(weights, "weight")
        self._source = weights
        self._used: dict[str, float | None] = {}

    def __getitem__(self, name: str) -> float:
        if name not in self._used:
            is_known = name in self._source
            self._used[name] = (
                finite(self._source[name], f"the weight {name!r}") if is_known else None
            )
        if (weight := self._used[name]) is None:
            raise KeyError(name)
        return weight

    def __iter__(self) -> Iterator[str]:
        return iter(self._source)

    def __len__(self) -> int:
        return len(self._source)

    def agrees_with(self, other: "WeightLookup") -> bool:
        """Whether the other has the same values for all that this one has been asked."""
        if self._is_fixed and self._source is other._source:
            return True
        return all(other.get(name) == weight for name, weight in self._used.copy().items())
