"""`lmsearch rescore`."""

import argparse
import math
from typing import Any, get_args

from lmsearch._util.checks import finite
from lmsearch._util.files import read_lines
from lmsearch._util.streams import map_in_order
from lmsearch.cli.nbest import Entry, read_lists
from lmsearch.cli.options import DEVICES, positive
from lmsearch.cli.paths import Use
from lmsearch.cli.running.console import progress, warn_once
from lmsearch.cli.running.streaming import write
from lmsearch.cli.running.work import Output
from lmsearch.cli.translating.models import add_models, load_models
from lmsearch.errors import InputError, LimitError
from lmsearch.forest.conventions import ConventionsName, conventions_of
from lmsearch.forest.weights import Weights, read_weights
from lmsearch.lm.model import LanguageModel
from lmsearch.search.scoring.per_sentence import given_source, is_per_sentence

SUMMARY = "Add models' scores to an n-best list, and sort it again."
EXAMPLE = (
    "lmsearch rescore test.nbest --source test.en --weight 0.5 --languages en de "
    "--lm T5=lmsearch.backends:Transformers:google-t5/t5-small"
)

USUAL_NAME = "Rescoring"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", type=Use.READ, nargs="?", default="-", help="the list (default: standard input)")
    add_models(parser)
    add("--source", type=Use.READ, metavar="FILE", help="the sentences, which ids count from 0")
    choice = parser.add_mutually_exclusive_group().add_argument
    choice("--weight", type=float, nargs="+", metavar="W", help="for each --lm (default: 1)")
    choice("--weights", type=Use.LOAD, help="for every feature, to work out each score afresh")
    add(
        "--format",
        choices=get_args(ConventionsName),
        help="moses takes natural logs (default: moses for 'name= value', and else cdec)",
    )
    add("--best", action="store_true", help="print only each sentence's best text")
    add("--device", help=f"for a neural model: {DEVICES}")
    add("--threads", type=positive, default=1, metavar="N", help="sentences in each pass")


def complete(options: argparse.Namespace) -> None:
    if not options.lm:
        raise InputError("give the model to add, with --lm")
    if options.weight and len(options.weight) != len(options.lm):
        raise InputError(f"--weight has {len(options.weight)} values for {len(options.lm)} --lm")


def run(options: argparse.Namespace) -> None:
    outputs = map_in_order(_Rescorer(options), read_lists(options.input), options.threads)
    failures = 0
    with progress("sentences", lambda: None) as advance:
        for output in outputs:
            write(output)
            advance(1)
            failures += len(output.warnings)
    if failures:
        raise InputError(f"{failures:,} sentence(s) could not be rescored")


class _Rescorer:
    """Threads can share one."""

    def __init__(self, options: argparse.Namespace) -> None:
        self._options, self._sources = options, None
        if options.source:
            with read_lines(options.source) as lines:
                self._sources = {str(number): line for number, line in enumerate(lines)}
        if options.weights:
            self._weights = Weights(read_weights(options.weights, options.format or "cdec")[0])
        self._models = load_models(options, USUAL_NAME, {})
        if not options.weights:
            values = (
                finite(value, "--weight") for value in options.weight or [1] * len(options.lm)
            )
            self._weights = Weights(dict(zip(self._models, values, strict=True)))
        for name in (name for name in self._models if name not in self._weights):
            raise InputError(f"{options.weights} has no weight for {name}")

    def __call__(self, entries: list[Entry]) -> Output:
        """A list that is past a limit stays as it was."""
        sign = entries[0].sign
        format = self._options.format or ("cdec" if sign == "=" else "moses")
        try:
            added, warnings = self._added(entries, conventions_of(format).model_scale), []
            scores = list(map(self._score, entries, added))
        except LimitError as error:
            added, warnings = [{} for _ in entries], [f"{entries[0].place}: {error}"]
            scores = [entry.score for entry in entries]
        order = sorted(range(len(entries)), key=lambda number: -scores[number])
        lines = [entries[n].line(added[n], scores[n], sign) for n in order]
        shown = [entries[order[0]].text] if self._options.best else lines
        return Output("".join(f"{line}\n" for line in shown), warnings)

    def _added(self, entries: list[Entry], scale: float) -> list[dict[str, float]]:
        for entry in entries:
            for name in self._models.keys() & entry.values.keys():
                raise InputError(f"{entry.place}: it has {name} already; name the --lm otherwise")
        sentences, columns = [entry.words for entry in entries], {}
        for name, given in self._models.items():
            model = self._model_for(entries[0], given)
            is_plain = isinstance(model, LanguageModel)
            columns[name] = (
                model.score_batch(sentences) if is_plain else list(map(model.score, sentences))
            )
        return [
            {name: scale * float(columns[name][n]) for name in columns} for n in range(len(entries))
        ]

    def _model_for(self, entry: Entry, model: Any) -> Any:
        if self._sources is None:
            if is_per_sentence(model):
                raise InputError("a model reads the source, so give --source")
            return model
        if (source := self._sources.get(entry.id)) is None:
            raise InputError(f"{entry.place}: {self._options.source} has no sentence {entry.id}")
        return given_source(model(source) if is_per_sentence(model) else model, source)

    def _score(self, entry: Entry, added: dict[str, float]) -> float:
        if self._options.weights and entry.score > -math.inf:
            for name in entry.values.keys() - self._weights.keys():
                if name.startswith("_") or not name:
                    raise InputError(f"{entry.place}: --weights needs names for the features")
                warn_once(f"the feature {name} has no weight, so it counts as 0")
            return self._weights.dot({**entry.values, **added})
        return entry.score + self._weights.dot(added)
