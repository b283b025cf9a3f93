"""N-best lists as Moses, cdec and Joshua print them: `id ||| text ||| features ||| score`."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from lmsearch._fast.core import Lines, split_words
from lmsearch._util.files import read_lines
from lmsearch.scfg.markup import SEPARATOR

_MARK = re.compile(r"\|[0-9]+-[0-9]+(,.*)?\||</?s>")


@dataclass(frozen=True)
class Entry:
    id: str
    text: str
    features: str  # As they were written.
    values: Mapping[str, float]
    score: float
    rest: list[str]  # Any later fields.
    place: str

    @property
    def sign(self) -> str:
        """What stands between a name and its value. Moses has a space there."""
        return next((sign for sign in ("= ", ": ") if sign in self.features), "=")

    @property
    def words(self) -> list[str]:
        """Without sentence markers, or Moses's marks of the source words that each phrase has."""
        return [word for word in split_words(self.text) if not _MARK.fullmatch(word)]

    def line(self, added: Mapping[str, float], score: float, sign: str) -> str:
        more = (f"{name}{sign}{value:.8g}" for name, value in added.items())
        features = " ".join([self.features, *more]).strip()
        return " ||| ".join([self.id, self.text, features, f"{score:.8g}", *self.rest])


def read_lists(path: str) -> Iterator[list[Entry]]:
    """Each sentence's entries."""
    with read_lines(path) as lines:
        entries, ended = (_entry(line, lines) for line in lines if line.strip()), set()
        for id, some in groupby(entries, lambda entry: entry.id):
            if id in ended:
                raise lines.error(f"the entries of sentence {id} do not stand together")
            ended.add(id)
            yield list(some)


def _entry(line: str, lines: Lines) -> Entry:
    try:
        id, text, features, total, *rest = map(str.strip, SEPARATOR.split(line))
        values, score = _values_in(features), float(total)
    except ValueError:
        raise lines.unexpected("id ||| text ||| features ||| score") from None
    if not score < math.inf or not all(map(math.isfinite, values.values())):
        raise lines.error("a score or a feature is not finite")
    return Entry(id, text, features, values, score, rest, f"{lines.path}, line {lines.number}")


def _values_in(features: str) -> dict[str, float]:
    """Moses's `name= 1 2` gives `name_0` and `name_1`, as in a file of weights."""
    groups: list[tuple[str, list[float]]] = []
    for token in split_words(features):
        name, sign, value = token.rpartition(":" if token.endswith(":") else "=")
        if sign or not groups:
            groups.append((name, []))
        groups[-1][1].extend([float(value)] if value else [])
    values = Counter[str]()
    for name, some in groups:
        values.update(
            {name: some[0]} if len(some) == 1 else {f"{name}_{n}": v for n, v in enumerate(some)}
        )
    return dict(values)
