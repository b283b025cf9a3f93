"""The scores on the links of an HTK lattice, which add up as they do in SRILM."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from lmsearch.errors import InputError

Fields = Mapping[str, str]


class Score(NamedTuple):
    feature: str
    scale: str  # The header's field.
    usual_scale: float


SCORES = {
    "a": Score("Acoustic", "acscale", 1.0),
    "l": Score("Language", "lmscale", 1.0),
    "n": Score("Ngram", "ngscale", 1.0),
    "r": Score("Pronunciation", "prscale", 1.0),
    "ds": Score("Duration", "duscale", 0.0),
    **{f"x{n}": Score(f"Extra{n}", f"x{n}scale", 0.0) for n in range(1, 10)},
}


class Scales:
    """What a header says of scores."""

    def __init__(self, header: Fields, base: float) -> None:
        self._scales = {
            score.feature: finite_field(header, score.scale, score.usual_scale)
            for score in SCORES.values()
        }
        penalty = finite_field(header, "wdpenalty", 0.0)
        # Even with base=0, a penalty of 0 or less can only be meant as a log.
        self._penalty = _natural_log(penalty, base) if base or penalty > 0 else penalty

    def features(self, scores: Mapping[str, float], has_word: bool) -> dict[str, float] | None:
        """None for a link that is impossible, by a score whose scale is not 0."""
        if any(value == -math.inf and self._scales[name] for name, value in scores.items()):
            return None
        finite = {name: value for name, value in scores.items() if value > -math.inf}
        total = sum(self._scales[name] * value for name, value in finite.items())
        total += self._penalty * has_word
        return {"LatticeScore": total, "Acoustic": 0.0, "Language": 0.0, **finite}


def scores_in(fields: Fields, base: float) -> dict[str, float]:
    """Those of a node or a link, by feature, as natural logs."""
    return {SCORES[name].feature: _score(fields, name, base) for name in fields if name in SCORES}


def finite_field(fields: Fields, name: str, default: float) -> float:
    value = _number(fields[name]) if name in fields else default
    if not math.isfinite(value):
        raise InputError(f"expected {name}= and a finite number")
    return value


def _score(fields: Fields, name: str, base: float) -> float:
    if _number(fields[name]) == (-math.inf if base else 0):
        return -math.inf
    value = finite_field(fields, name, 0.0)
    if value < 0 and not base:
        raise InputError(f"with base=0, {name}= must be a likelihood, and so not below 0")
    return _natural_log(value, base)


def _natural_log(value: float, base: float) -> float:
    return value * math.log(base) if base else math.log(value)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
