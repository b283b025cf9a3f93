"""The lines of a configuration file, and what can be wrong with each."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from lmsearch.errors import FormatError
from lmsearch.forest.weights import weights_in
from lmsearch.scfg.loading import warn

QUOTED_CHARACTERS = 80


@dataclass(frozen=True)
class ConfigLine:
    path: str
    line: int
    name: str  # As the file spells it, up to the value.
    value: str

    def __str__(self) -> str:
        text = (self.name + self.value).strip()
        return text if len(text) <= QUOTED_CHARACTERS else f"{text[:QUOTED_CHARACTERS]}..."

    def part(self, name: str, value: str = "") -> "ConfigLine":
        """A piece of its value, such as an argument."""
        return replace(self, name=name, value=value)

    def error(self, cause: str) -> FormatError:
        return FormatError(self.path, self.line, f"'{self}': {cause}")

    def unsupported(self, advice: str = "") -> FormatError:
        return FormatError(self.path, self.line, f"'{self}' is not supported{advice}")

    def warn(self, cause: str) -> None:
        warn(str(self.error(cause)))

    def integer(self, least: int = 0) -> int:
        try:
            number = int(self.value)
        except ValueError:
            number = least - 1
        if number < least:
            raise self.error(f"expected a whole number, {least} or more")
        return number

    def number(self) -> float:
        try:
            number = float(self.value)
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise self.error("expected a finite number")
        return number

    def weights(self) -> dict[str, float]:
        try:
            return dict(weights_in(self.value))
        except ValueError:
            raise self.error("expected a name and a finite number") from None

    def file(self, *folders: Path) -> Path:
        """In the first of the folders that has it."""
        places = list(dict.fromkeys(folder / self.value for folder in folders))
        for place in places:
            if place.is_dir():
                raise self.unsupported(": it is a folder, as a packed grammar is; name the text")
            if place.exists():
                return place
        raise self.error(f"there is no file {' or '.join(f'{place!s:.300}' for place in places)}")


class ConfigLines:
    """Those of a file, or the arguments of one of its lines. A key may come more than once."""

    def __init__(self, keyed: Iterable[tuple[str, ConfigLine]]) -> None:
        self._by_key: dict[str, list[ConfigLine]] = {}
        for key, setting in keyed:
            self._by_key.setdefault(key, []).append(setting)

    def __contains__(self, key: str) -> bool:
        return key in self._by_key

    def all(self, key: str) -> list[ConfigLine]:
        return self._by_key.get(key, [])

    def get(self, key: str) -> ConfigLine | None:
        """The last one."""
        if key not in self:
            return None
        *earlier, last = self.all(key)
        for other in (other for other in earlier if other.value != last.value):
            other.warn(f"it is set again on line {last.line}, which wins")
        return last

    def required(self, key: str, owner: ConfigLine) -> ConfigLine:
        if (setting := self.get(key)) is None:
            raise owner.error(f"it needs a {key}")
        return setting

    def text(self, key: str, default: str) -> str:
        return setting.value if (setting := self.get(key)) else default

    def integer(self, key: str, default: int) -> int:
        return setting.integer() if (setting := self.get(key)) else default

    def is_switched_on(self, key: str) -> bool:
        """For a switch whose value its decoder never reads."""
        for setting in self.all(key):
            if setting.value.lower() in ("false", "0", "no", "off"):
                setting.warn("any value switches this on, as in its decoder; remove the line")
        return key in self

    def allow(self, keys: Collection[str], usual: Mapping[str, Collection[str]]) -> None:
        """Refuses every other setting, unless it has one of its usual values."""
        for key, settings in self._by_key.items():
            for setting in settings:
                if key not in keys and setting.value.lower() not in usual.get(key, ()):
                    raise setting.unsupported()
