"""The models and stateful features that a command searches with."""

import argparse
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from lmsearch.cli.plugins import FORM, is_plugin, make_plugin
from lmsearch.errors import InputError
from lmsearch.forest.conventions import conventions_of
from lmsearch.lm.loading import load
from lmsearch.lm.mapped import MappedModel
from lmsearch.lm.model import LanguageModel
from lmsearch.lm.rest import RestKind
from lmsearch.search.features import Feature, checked_features
from lmsearch.search.scoring import Model, Models

Loaded = Mapping[str | None, Model]  # None is the name that a forest's conventions give.


class Named(NamedTuple):
    name: str | None
    source: str

    @classmethod
    def parse(cls, text: str) -> "Named":
        """A file whose own name holds an equals sign is still that file."""
        name, sign, source = text.partition("=")
        is_named = sign and name and not {"/", ":"} & set(name) and not os.path.exists(text)
        return cls(name, source) if is_named else cls(None, text)

    def absolute(self) -> "Named":
        return self if is_plugin(self.source) else Named(self.name, os.path.abspath(self.source))


def add_models(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    repeatable: dict[str, Any] = {"action": "append", "default": []}
    add(
        "--lm",
        type=Named.parse,
        metavar="[NAME=]MODEL",
        help=f"a model's file, or a backend as {FORM}; repeat it, with each one's feature's name",
        **repeatable,
    )
    add(
        "--word-map",
        type=Named.parse,
        metavar="[NAME=]FILE",
        help="'word class' lines, through which the model of that name sees words",
        **repeatable,
    )
    add("--feature", action="append", default=[], metavar=FORM, help="a stateful feature")


def check_models(options: argparse.Namespace) -> None:
    """Before anything is loaded."""
    usual = conventions_of(options.format).model
    models, maps = (
        [name or usual for name, _ in given] for given in (options.lm, options.word_map)
    )
    for name in (name for name in models if models.count(name) > 1):
        raise InputError(f"two models are named {name}; give each its own, as --lm NAME=FILE")
    for name in (name for name in maps if maps.count(name) > models.count(name)):
        raise InputError(f"each --word-map needs a --lm of its own, but {name} has too few")
    has_file = options.lm and not is_plugin(options.lm[0].source)
    if not has_file and (options.lower or options.rest not in (None, [None])):
        raise InputError("--rest and --lower are for the first --lm, which must be a file")


def load_first(options: argparse.Namespace, rest: RestKind | None, lower: Sequence[str]) -> Loaded:
    return {given.name: _load(given, options, rest, lower) for given in options.lm[:1]}


def load_others(options: argparse.Namespace) -> Loaded:
    return {given.name: _load(given, options, None, ()) for given in options.lm[1:]}


def models_under(conventions: str, loaded: Loaded) -> Models:
    if list(loaded) == [None]:
        return loaded[None]
    return {name or conventions_of(conventions).model: model for name, model in loaded.items()}


def open_backend(text: str, device: str | None = None) -> LanguageModel:
    made = make_plugin(text, "backend", **({"device": device} if device else {}))
    try:
        return made if isinstance(made, LanguageModel) else LanguageModel(made)
    except TypeError as error:
        raise InputError(f"{text}: {error}") from None


def load_features(options: argparse.Namespace) -> list[Feature]:
    made = [make_plugin(text, "feature") for text in options.feature]
    try:
        return checked_features(made)
    except TypeError as error:
        raise InputError(str(error)) from None


def _load(
    given: Named, options: argparse.Namespace, rest: RestKind | None, lower: Sequence[str]
) -> Model:
    if is_plugin(given.source):
        lm = open_backend(given.source, options.device)
    else:
        lm = load(given.source, rest=rest, lower=lower)
    usual = conventions_of(options.format).model
    maps = {name or usual: path for name, path in options.word_map}
    return MappedModel(lm, maps[name]) if (name := given.name or usual) in maps else lm
