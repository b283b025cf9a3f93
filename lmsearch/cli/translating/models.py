"""The models and stateful features that a command's flags name."""

import argparse
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from lmsearch.cli.paths import Named, Use
from lmsearch.cli.plugins import FORM, is_plugin, make_plugin, open_backend, takes_source
from lmsearch.errors import InputError
from lmsearch.lm.loading import load
from lmsearch.lm.mapped import MappedModel
from lmsearch.lm.model import LanguageModel
from lmsearch.search.scoring.features import Feature, checked_features

ADAPTER = "lmsearch.backends:Transformers"

LoadFile = Callable[[str], LanguageModel]


def add_models(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    repeatable: dict[str, Any] = {"type": Use.NAMED_MODEL, "action": "append", "default": []}
    add(
        "--lm",
        metavar="[NAME=]MODEL",
        help=f"a model's file, or a backend as {FORM}; repeat it, with each one's feature's name",
        **repeatable,
    )
    add(
        "--word-map",
        metavar="[NAME=]FILE",
        help="'word class' lines, through which the model of that name sees words",
        **repeatable,
    )
    add = parser.add_argument_group("for a --lm from transformers").add_argument
    add("--prompt", metavar="TEXT", help="what it reads first, with {source} for the input")
    add("--languages", nargs=2, metavar=("SOURCE", "TARGET"), help="such as: en de")
    add("--no-bridge", action="store_true", help="it has learnt from tokenised text")
    add("--trust-code", action="store_true", help="run any code that comes with it")


def load_models(
    options: argparse.Namespace, usual: str, own: Mapping[str, Any], load_first: LoadFile = load
) -> dict[str, Any]:
    """`own` are a system's, which give way to any of their names. `usual` stands for no name."""
    sources, maps = (
        _by_name(options.lm, usual, "--lm"),
        _by_name(options.word_map, usual, "--word-map"),
    )
    for name in (name for name in maps if name not in sources and name not in own):
        raise InputError(f"each --word-map needs a --lm of its own, but {name} has none")
    models, settings = dict(own), _adapter_settings(options)
    for number, (name, source) in enumerate(sources.items()):
        if is_plugin(source):
            own_settings = settings if _is_adapter(source) else {}
            make = partial(open_backend, source, options.device, **own_settings)
            models[name] = _now_or_later(make, source)
        else:
            models[name] = load(source) if number else load_first(source)
    for name, path in maps.items():
        model = models[name]
        models[name] = MappedModel(model.model if isinstance(model, MappedModel) else model, path)
    return models


def load_features(options: argparse.Namespace) -> list[Any]:
    return [
        _now_or_later(partial(_open_feature, text), text, "feature") for text in options.feature
    ]


def _adapter_settings(options: argparse.Namespace) -> dict[str, Any]:
    settings = {name: getattr(options, name) for name in ("prompt", "languages", "trust_code")}
    given = {name: value for name, value in settings.items() if value}
    given |= {"bridge": False} if options.no_bridge else {}
    if given and not any(_is_adapter(source) for _, source in options.lm):
        flags = "--prompt, --languages, --no-bridge and --trust-code"
        raise InputError(f"{flags} are for --lm NAME={ADAPTER}:MODEL")
    return given


def _is_adapter(source: str) -> bool:
    return source.startswith(f"{ADAPTER}:")


def _by_name(given: list[Named], usual: str, flag: str) -> dict[str, str]:
    names = [name or usual for name, _ in given]
    for name in (name for name in names if names.count(name) > 1):
        raise InputError(f"two models are named {name}; give each its own, as {flag} NAME=FILE")
    return {name or usual: source for name, source in given}


def _now_or_later(make: Callable[..., Any], text: str, what: str = "backend") -> Any:
    return (lambda source: make(source=source)) if takes_source(text, what) else make()


def _open_feature(text: str, **options: object) -> Feature:
    made = make_plugin(text, "feature", **options)
    try:
        return checked_features([made])[0]
    except TypeError as error:
        raise InputError(str(error)) from None
