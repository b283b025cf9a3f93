"""What `decode` translates with: the files that its options name, a system, or a configuration."""

import argparse
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from lmsearch._util.streams import map_in_order
from lmsearch.cli.forests import ForestMaker, add_grammar, check_device, weights_of
from lmsearch.cli.models import Loaded, load_first, load_others
from lmsearch.cli.sources import Job, placed
from lmsearch.configs.printed import printed
from lmsearch.errors import InputError
from lmsearch.forest.conventions import conventions_of
from lmsearch.forest.derivation import Derivation
from lmsearch.forest.forest import Forest
from lmsearch.forest.weights import Weights
from lmsearch.scfg.markup import unescaped
from lmsearch.search.scoring import Model

if TYPE_CHECKING:
    from lmsearch.training.extractor import SourceParser

# Of the options for a grammar and for input, those that go with a whole model.
ALSO_FOR = {"system": {"weights", "device", "trees"}, "config": {"weights", "device", "format"}}
OTHER_INPUT = ("forests", "lattices", "sentence_grammars", "trees")


class Setup(NamedTuple):
    make_forest: Callable[[Job], Forest]
    models: Loaded
    weights: Weights
    show: Callable[[Derivation], Derivation] = lambda derivation: derivation
    parser: "SourceParser | None" = None


def check_setup(options: argparse.Namespace) -> None:
    if options.system and options.config:
        raise InputError("give a --system or a --config, but not both")
    if not options.system and not options.config:
        if not options.weights:
            raise InputError("give --weights, a --system or a --config")
        return
    grammar = argparse.ArgumentParser()
    add_grammar(grammar)
    unused = vars(grammar.parse_args([])) | dict.fromkeys(OTHER_INPUT)
    whole = "system" if options.system else "config"
    for name, default in unused.items():
        value = getattr(options, name)
        if name not in ALSO_FOR[whole] and value != default and (value or default):
            flag = "--" + name.replace("_", "-")
            raise InputError(
                f"a {whole} translates sentences with its own rules, so {flag} is unused"
            )


def load_setup(options: argparse.Namespace) -> Setup:
    if options.system or options.config:
        return _trained(options) if options.system else _configured(options)
    weights = weights_of(options)
    makers: list[Callable[[], Any]] = [
        lambda: ForestMaker(options, options.threads),
        lambda: _named_models(options),
    ]
    make_forest, models = map_in_order(lambda make: make(), makers, options.threads)
    setup = Setup(make_forest, models, weights, parser=make_forest.parser)
    if options.format == "joshua":
        return setup._replace(show=partial(printed, spell=unescaped))
    return setup


def _named_models(options: argparse.Namespace) -> Loaded:
    return {**load_first(options, options.rest, options.lower), **load_others(options)}


def _trained(options: argparse.Namespace) -> Setup:
    """`--lm` adds to the system's models, and `--weights` takes the place of its weights."""
    from lmsearch.training.extractor import source_parser_of
    from lmsearch.training.system import System

    system = System.load(options.system, device=options.device)
    return Setup(
        lambda job: system.parse(str(job.source), tree=job.tree),
        _with_more_models(system.models, options, options.format),
        weights_of(options) if options.weights else system.weights,
        parser=source_parser_of(system.extractor),
    )


def _configured(options: argparse.Namespace) -> Setup:
    """`--lm` and `--weights` are as for a system."""
    from lmsearch.configs.configuration import load_from, plan_of, printed_by

    check_device(options)
    config = load_from(options.config, options.weights, options.folder, options.threads)
    if options.format not in ("cdec", config.format):
        raise InputError(f"{options.config} is {config.format}'s, and not {options.format}'s")
    size = plan_of(config).list_size
    if size and size.value not in ("0", "1") and not options.kbest:
        size.warn("only --kbest prints a list")

    def make_forest(job: Job) -> Forest:
        with placed(job):
            return config.parse(str(job.source))

    models = _with_more_models(config.models, options, config.format)
    return Setup(make_forest, models, config.weights, partial(printed_by, config))


def _with_more_models(own: Mapping[str, Model], options: argparse.Namespace, format: str) -> Loaded:
    whole = "system" if options.system else "config"
    for name in (name or conventions_of(format).model for name, _ in options.lm):
        if name in own:
            raise InputError(f"the {whole} has a model named {name}; add another as --lm NAME=FILE")
    models: dict[str | None, Model] = dict(own.items())
    return {**models, **_named_models(options)}
