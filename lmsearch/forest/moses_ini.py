"""The sections of a `moses.ini`, and how it names the features that it declares."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

Line = TypeVar("Line")

SECTION = re.compile(r"\s*\[([\w-]+)\]\s*(#|$)")

_FAMILIES = {
    "LM": re.compile(r"\w*LM"),
    "TranslationModel": re.compile(r"PhraseDictionary\w*|ProbingPT|RuleTable|Mmsapt"),
    "WordPenalty": re.compile("WordPenalty"),
    "PhrasePenalty": re.compile("PhrasePenalty"),
    "UnknownWordPenalty": re.compile("UnknownWordPenalty"),
}


class Declared(NamedTuple):
    """A line under `[feature]`."""

    kind: str
    name: str
    is_named: bool

    @property
    def family(self) -> str | None:
        """What Moses's training script calls such a feature, before its number."""
        return next((name for name, kinds in _FAMILIES.items() if kinds.fullmatch(self.kind)), None)


def in_sections(
    lines: Iterable[Line], text_of: Callable[[Line], str]
) -> Iterator[tuple[str, Line]]:
    """Each line that is more than a heading or a comment, after its section's name or ""."""
    section = ""
    for line in lines:
        if heading := SECTION.match(text_of(line)):
            section = heading[1]
        elif text_of(line).partition("#")[0].strip():
            yield section, line


def declared_in(lines: Iterable[str]) -> Iterator[Declared]:
    """One with no `name=` is called by its kind, and numbered among the others like it."""
    unnamed: Counter[str] = Counter()
    for kind, *arguments in map(str.split, lines):
        names = [text.removeprefix("name=") for text in arguments if text.startswith("name=")]
        yield Declared(kind, names[0] if names else f"{kind}{unnamed[kind]}", bool(names))
        unnamed[kind] += not names


def with_model_names(weights: Mapping[str, float], models: Iterable[str]) -> dict[str, float]:
    """A model's two values are its score and its count of unknown words."""
    names = {f"{name}_{n}": name + end for name in models for n, end in enumerate(("", "_oov"))}
    return {names.get(name, name): value for name, value in weights.items()}


def with_usual_names(
    weights: Mapping[str, float], features: Sequence[Declared]
) -> dict[str, float]:
    """The names that a grammar's rules have. A model keeps one that was chosen for it."""
    usual: dict[str, str] = {}
    taken = {feature.name for feature in features}
    for family in _FAMILIES:
        members = [feature for feature in features if feature.family == family]
        numbered = (f"{family}{number}" for number in range(len(members)))
        for feature, name in zip(members, numbered, strict=True):
            if name not in taken and not (family == "LM" and feature.is_named):
                usual[feature.name] = name
    models = [feature.name for feature in features if feature.family == "LM"]
    return {_renamed(name, usual): v for name, v in with_model_names(weights, models).items()}


def _renamed(weight: str, usual: Mapping[str, str]) -> str:
    owners = [name for name in usual if f"{weight}_".startswith(f"{name}_")]
    owner = max(owners, key=len, default="")
    return usual.get(owner, "") + weight.removeprefix(owner)
