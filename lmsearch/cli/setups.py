"""What `decode` translates with: the files that its options name, or a trained system."""

import argparse
from collections.abc import Callable
from typing import Any, NamedTuple

from lmsearch._util.streams import map_in_order
from lmsearch.cli.forests import ForestMaker, add_grammar, weights_of
from lmsearch.cli.models import Loaded, load_first, load_others
from lmsearch.cli.sources import Job
from lmsearch.errors import InputError
from lmsearch.forest.conventions import conventions_of
from lmsearch.forest.forest import Forest
from lmsearch.forest.weights import Weights

ALSO_FOR_SYSTEMS = {"weights", "device"}  # Of the options for a grammar.
OTHER_INPUT = ("forests", "lattices", "sentence_grammars")


class Setup(NamedTuple):
    make_forest: Callable[[Job], Forest]
    models: Loaded
    weights: Weights


def check_setup(options: argparse.Namespace) -> None:
    if not options.system:
        if not options.weights:
            raise InputError("give --weights, or a --system")
        return
    grammar = argparse.ArgumentParser()
    add_grammar(grammar)
    unused = vars(grammar.parse_args([])) | dict.fromkeys(OTHER_INPUT)
    for name, default in unused.items():
        value = getattr(options, name)
        if name not in ALSO_FOR_SYSTEMS and value != default and (value or default):
            flag = "--" + name.replace("_", "-")
            raise InputError(
                f"a system translates sentences with its own rules, so {flag} is unused"
            )


def load_setup(options: argparse.Namespace) -> Setup:
    if options.system:
        return _trained(options)
    weights = weights_of(options)
    makers: list[Callable[[], Any]] = [
        lambda: ForestMaker(options, options.threads),
        lambda: _named_models(options),
    ]
    make_forest, models = map_in_order(lambda make: make(), makers, options.threads)
    return Setup(make_forest, models, weights)


def _named_models(options: argparse.Namespace) -> Loaded:
    return {**load_first(options, options.rest, options.lower), **load_others(options)}


def _trained(options: argparse.Namespace) -> Setup:
    """`--lm` adds to the system's models, and `--weights` takes the place of its weights."""
    from lmsearch.training.system import System

    system = System.load(options.system, device=options.device)
    for name in (name or conventions_of(options.format).model for name, _ in options.lm):
        if name in system.models:
            raise InputError(f"the system has a model named {name}; add another as --lm NAME=FILE")
    own: dict[str | None, Any] = dict(system.models.items())
    return Setup(
        lambda job: system.parse(str(job.source), tree=job.tree),
        {**own, **_named_models(options)},
        weights_of(options) if options.weights else system.weights,
    )
