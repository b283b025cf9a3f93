"""The one way from a command's flags to a `Translator`. A flag wins over a system's own setting."""

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any

from lmsearch._util.streams import map_in_order
from lmsearch.cli.paths import outputs_of
from lmsearch.cli.plugins import is_plugin
from lmsearch.cli.translating.models import LoadFile, load_features, load_models
from lmsearch.cli.translating.sources import forest_files
from lmsearch.errors import InputError
from lmsearch.forest.conventions import ConventionsName, conventions_of
from lmsearch.forest.forest import Forest
from lmsearch.forest.weights import Weights
from lmsearch.lm.loading import load
from lmsearch.scfg.grammar import Grammar
from lmsearch.translating.frontends import NoGrammar
from lmsearch.translating.translator import Translator, frontend_in


def load_translator(
    options: argparse.Namespace, threads: int, load_first: LoadFile | None = None
) -> Translator:
    """`load_first` reads the first --lm."""
    load_first = load_first or partial(load, rest=options.rest, lower=options.lower)
    if options.system or options.config:
        base = _load_system(options) if options.system else _load_config(options, threads)
        format = frontend_in(base).format
        if options.format not in (None, format):
            flag = "--system" if options.system else "--config"
            raise InputError(
                f"{flag} has {format}'s conventions, but --format says {options.format}"
            )
        models = load_models(options, conventions_of(format).model, base.models, load_first)
    else:
        format = options.format or _format_of_forests(options.forests)
        weights = _load_weights(options, format)
        loads: list[Callable[[], Any]] = [
            lambda: _load_grammar(options, format, threads),
            lambda: load_models(options, conventions_of(format).model, {}, load_first),
        ]
        grammar, models = map_in_order(lambda load: load(), loads, threads)
        base = Translator(grammar, None, weights)
    translator = base.replace(lm=_as_one(options, models), **_other_changes(options))
    _check_uses(options, translator)
    return translator


def need_weights(options: argparse.Namespace) -> None:
    if not (options.weights or options.system or options.config):
        raise InputError("give --weights, a --system or a --config")


def _load_system(options: argparse.Namespace) -> Translator:
    from lmsearch.training.system import System, has_parser  # Other input has no need of these.

    device = options.device if has_parser(options.system) else None
    system = System.load(options.system, device=device)
    return system.replace(weights=_load_weights(options, "cdec")) if options.weights else system


def _load_config(options: argparse.Namespace, threads: int) -> Translator:
    from lmsearch.configs.configuration import load_from

    files = options.config, options.weights, options.folder, options.grammar_folder or ()
    config = load_from(*files, threads, outputs_of(options))
    size = config.grammar.list_size
    if size and size.value not in ("0", "1") and not getattr(options, "kbest", True):
        size.warn("only --kbest prints a list")
    return config


def _load_grammar(options: argparse.Namespace, format: ConventionsName, threads: int) -> Any:
    if not options.grammar and not options.sentence_grammars:
        return NoGrammar(format)
    return Grammar.load(
        options.grammar or (),
        format=format,
        glue=options.glue or not options.no_glue,
        goal=options.goal,
        default_label=options.default_label,
        pass_through=not options.no_pass_through,
        threads=threads,
    )


def _format_of_forests(folder: str | None) -> ConventionsName:
    return Forest.load(forest_files(folder)[0]).conventions if folder else "cdec"


def _load_weights(options: argparse.Namespace, format: ConventionsName) -> Weights:
    weights = Weights.load(options.weights, format=format) if options.weights else Weights()
    mismatch = conventions_of(format).mismatch(weights)
    is_needed = any(name is None for name, _ in options.lm)
    if mismatch and is_needed and not options.forests:  # Each forest has conventions of its own.
        raise InputError(f"{options.weights}: {mismatch}")
    return weights


def _as_one(options: argparse.Namespace, models: dict[str, Any]) -> Any:
    """A lone model with no name gets the one that each forest's conventions give."""
    is_lone = len(models) == 1 and [name for name, _ in options.lm] == [None]
    return next(iter(models.values())) if is_lone else models


def _other_changes(options: argparse.Namespace) -> dict[str, Any]:
    changes = {"features": load_features(options), "constraint": options.constraint}
    if "max_span" in options:
        changes["max_span"] = options.max_span
    if options.parser:
        from lmsearch.training.system import load_parser

        changes["parser"] = load_parser(options.parser, options.device)
    return changes


def _check_uses(options: argparse.Namespace, translator: Translator) -> None:
    if options.device and not translator.parser and not any(is_plugin(s) for _, s in options.lm):
        raise InputError("--device is for a network, so it needs --parser or a neural --lm")
    has_own_trees = frontend_in(translator).format == "moses" and not options.config
    if options.constraint and not (options.trees or translator.parser or has_own_trees):
        raise InputError("--constraint needs source trees: give --trees or --parser")
