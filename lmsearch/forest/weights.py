"""Feature weights."""

import math
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import takewhile

from lmsearch._fast.core import split_words
from lmsearch._util.checks import finite_by_name
from lmsearch._util.files import StrPath, name_of, read_lines, write_atomically
from lmsearch.errors import DataWarning, InputError
from lmsearch.forest.conventions import ConventionsName, conventions_of
from lmsearch.forest.moses_ini import declared_in, in_sections, with_usual_names

_JOSHUA_WEIGHT = re.compile(r"\s*(tm_\w+_\d+|lm_\d+(_oov)?|[A-Z]\w*)\s*=\s*[-+.\d]")
_TABLES = {
    "joshua": re.compile(r"^tm_(?!glue_)\w+(?=_\d+$)"),
    "moses": re.compile(r"TranslationModel(?!1$)\d+"),
}
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")

_NAME_WITH_SIGN = re.compile(  # As a sparse feature can have: `word=cat 0.5`.
    rf"[^#=\s]+=(?!{_NUMBER.pattern}\s)[^#=\s]+[ \t]+{_NUMBER.pattern}\s*"
)


class Weights(Mapping[str, float]):
    """A read-only mapping of finite weights. Search takes any mapping; a missing weight is 0.

    Parameters
    ----------
    weights : mapping of str to float, optional
        By feature.
    """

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
        """Weighs some features.

        Parameters
        ----------
        features : mapping of str to float
            Their values.

        Returns
        -------
        float
            The weighted sum.
        """
        return sum(self._weights.get(name, 0.0) * value for name, value in features.items())

    def save(self, path: StrPath) -> None:
        """Writes a `name value` line for each weight, which `load` reads back exactly.

        Parameters
        ----------
        path : path
            A suffix such as `.gz` compresses it.
        """
        lines = [_line_of(name, value) for name, value in self._weights.items()]
        with write_atomically(path) as stream:
            stream.write("".join(lines).encode())

    @classmethod
    def load(cls, path: StrPath, *, format: ConventionsName = "cdec") -> "Weights":
        """Reads `name value` or `name=value` pairs. `#` starts a comment; the last repeat wins.

        Parameters
        ----------
        path : path
            Moses's `Name= 0.2 0.3` gives `Name_0` and `Name_1`. Of a `moses.ini` only the weights
            are read.
        format : {"cdec", "joshua", "moses"}
            Whose file it is. With "joshua", the options of a `joshua.config` are skipped.

        Returns
        -------
        Weights
            Under the names that `Grammar` gives its features.
        """
        conventions_of(format)
        weights, features = read_weights(path, format)
        weights = with_usual_names(weights, list(declared_in(features)))
        if format == "moses":
            weights = {"UnknownWordPenalty0": 1.0, **weights}
        return cls(_for_one_table(weights, format, name_of(path)) if format in _TABLES else weights)


def read_weights(path: StrPath, format: ConventionsName) -> tuple[dict[str, float], list[str]]:
    """The weights under the file's own names, and the lines of any `[feature]` section."""
    weights: dict[str, float] = {}
    features, sections = [], set()
    with read_lines(path) as lines:
        for section, line in in_sections(lines, str):
            sections.add(section or "weight")
            if section == "feature":
                features.append(line.partition("#")[0])
            elif section in ("", "weight") and not (format == "joshua" and _is_option(line)):
                try:
                    weights.update(weights_in(line))
                except ValueError:
                    raise lines.unexpected("a name and a finite number") from None
        if sections - {"weight"} and not weights:
            raise lines.error("the file has sections, but no [weight] section with weights")
    return weights, features


def _line_of(name: str, value: float) -> str:
    line = f"{name} {value!r}\n"
    with suppress(ValueError):
        if list(weights_in(line)) == [(name, value)] and not name.startswith("\ufeff"):
            return line
    raise InputError(f"a weights file cannot hold the name {name!r}")


def _is_option(line: str) -> bool:
    return "=" in line.partition("#")[0] and not _JOSHUA_WEIGHT.match(line)


def _for_one_table(weights: dict[str, float], format: str, path: str) -> dict[str, float]:
    """All rules but the glue share one set of names, whatever the file calls their table."""
    tables = {match[0] for name in weights if (match := _TABLES[format].match(name))}
    if len(tables) > 1:
        cause = f"it weights several tables ({', '.join(sorted(tables))}), but all rules share one"
        advice = "set of features; to keep the tables apart, use --config"
        warnings.warn(f"{path}: {cause} {advice}", DataWarning, stacklevel=3)
    elif tables and format == "joshua":
        return {_TABLES[format].sub("tm_pt", name): value for name, value in weights.items()}
    return weights


def weights_in(line: str) -> Iterator[tuple[str, float]]:
    """Raises `ValueError` if the line holds anything else."""
    fields = list(takewhile(lambda f: not f.startswith("#"), split_words(line.replace("=", " "))))
    if _NAME_WITH_SIGN.fullmatch(line):
        names, values = split_words(line)[:1], fields[-1:]
    elif len(fields) > 2 and split_words(line)[0].endswith("=") and _NUMBER.fullmatch(fields[2]):
        name, *values = fields
        suffixes = ["", "_oov"] if name == "LM0" else [f"_{n}" for n in range(len(values))]
        names = [name + suffix for suffix in suffixes]
    else:
        names, values = fields[::2], fields[1::2]
    for name, value in zip(names, map(float, values), strict=True):
        if not math.isfinite(value) or _NUMBER.fullmatch(name):
            raise ValueError(value)
        yield name, value
