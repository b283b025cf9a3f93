"""Another decoder's whole model."""

import os
import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from lmsearch._fast.forest import RuleRanking, RuleTable
from lmsearch._util.checks import at_least
from lmsearch._util.files import StrPath, name_of
from lmsearch._util.streams import map_in_order
from lmsearch._util.tokens import Sentence, text_of
from lmsearch.configs.cdec import CdecPlan
from lmsearch.configs.joshua import JoshuaPlan
from lmsearch.configs.moses import MosesPlan
from lmsearch.configs.plan import Plan, numbered_lines
from lmsearch.configs.printed import PrintedResult, printed
from lmsearch.configs.settings import Setting
from lmsearch.errors import FormatError, InputError
from lmsearch.forest.conventions import ConventionsName, conventions_of
from lmsearch.forest.derivation import Derivation
from lmsearch.forest.forest import Forest
from lmsearch.forest.weights import Weights
from lmsearch.lattices.lattice import Lattice
from lmsearch.scfg.grammar import Grammar
from lmsearch.scfg.loading import Rules, warn
from lmsearch.scfg.markup import segment_of
from lmsearch.scfg.tables import settle
from lmsearch.search.adapters import Strategy
from lmsearch.search.decoding import decode
from lmsearch.search.first_pass import word_estimates
from lmsearch.search.result import Result
from lmsearch.search.scoring import Model, Scoring
from lmsearch.search.weight_lookup import WeightLookup

GivenWeights = StrPath | Mapping[str, float] | None

_TELLING_LINES: dict[Callable[[list[Setting], Path], Plan], re.Pattern[str]] = {
    MosesPlan: re.compile(r"\[[\w-]+\]\s*(#|$)"),
    JoshuaPlan: re.compile(r"tm\s*=", re.IGNORECASE),
    CdecPlan: re.compile(r"(formalism|grammar)\s*="),
}


class Configuration:
    """The rules, models and weights that a `moses.ini`, `joshua.config` or `cdec.ini` names.

    Threads can share one. It pickles as the path of its file.
    """

    format: ConventionsName
    models: Mapping[str, Model]
    weights: Weights
    _plan: Plan
    _rules: Rules
    _grammar: Grammar
    _origin: dict[str, Any]

    def __init__(self) -> None:
        raise TypeError("use Configuration.load(path)")

    def __repr__(self) -> str:
        return f"<Configuration in {self._origin['path']}>"

    def __getstate__(self) -> dict[str, Any]:
        return self._origin

    def __setstate__(self, origin: dict[str, Any]) -> None:
        vars(self).update(vars(load_from(**origin)))

    @classmethod
    def load(
        cls, path: StrPath, *, weights: GivenWeights = None, threads: int = 1
    ) -> "Configuration":
        """Reads a file of any of the three kinds, and all that it names.

        `weights`, a mapping or a file, takes the place of its own. With two `threads` or more,
        the rules and the models load at the same time.
        """
        return load_from(path, weights, os.curdir, threads)

    def parse(self, line: Sentence | Lattice) -> Forest:
        """All translations of a line of input, with any mark-up that its decoder reads."""
        source = line if isinstance(line, Lattice) else segment_of(text_of(line))
        if not isinstance(source, Lattice) and source.grammars and self.format != "cdec":
            raise InputError("a segment's grammar= is only for cdec's configurations")
        return self._plan.parse(self._grammar, self._rules, source)

    def translate(
        self, line: Sentence | Lattice, search: Strategy | None = None, *, kbest: int = 1
    ) -> Result:
        """Searches a line's forest, as `decode` does with `search` and `kbest`.

        Words and features are those that its decoder would print.
        """
        result = decode(self.parse(line), self.models, self.weights, search, kbest=kbest)
        return PrintedResult(result, partial(printed_by, self))

    def _load(self, plan: Plan, threads: int) -> None:
        self._plan, self.format, self.weights = plan, plan.format, _weights_of(plan)
        loads: list[Callable[[], Any]] = [plan.read_tables, *(m.load for m in plan.models.values())]
        self._rules, *models = map_in_order(lambda load: load(), loads, threads)
        self.models = dict(zip(plan.models, models, strict=True))
        for layer, table in zip(self._rules.layers, plan.tables, strict=True):
            settle(layer, table, self._ranking)
        self._grammar = plan.grammar_of(self._rules)

    def _ranking(self, table: RuleTable) -> RuleRanking:
        """By the rules' weighted features, with the models' scores of their own words."""
        scoring = Scoring(self.models, WeightLookup(self.weights), (), conventions_of(self.format))
        return word_estimates(table, scoring)


def load_from(
    path: StrPath, weights: GivenWeights, folder: StrPath, threads: int = 1
) -> Configuration:
    """As if `folder` were the current one."""
    at_least(1, threads, "threads")
    plan = _plan_of(path, Path(folder).absolute())
    plan.weights = plan.own_weights() if weights is None else plan.other_weights(weights)
    if weights is None and not plan.weights:
        warn(f"{name_of(path)} names no weights, so all are 0; give --weights or weights=")
    configuration = Configuration.__new__(Configuration)
    configuration._load(plan, threads)
    configuration._origin = {
        "path": os.path.abspath(path),
        "weights": None if weights is None else dict(configuration.weights),
        "folder": os.fspath(plan.folder),
    }
    return configuration


def plan_of(configuration: Configuration) -> Plan:
    return configuration._plan


def printed_by(configuration: Configuration, derivation: Derivation) -> Derivation:
    return printed(derivation, configuration._plan.printed, configuration._plan.absent)


def _plan_of(path: StrPath, folder: Path) -> Plan:
    lines = list(numbered_lines(path))
    for line in lines:
        for kind, telling in _TELLING_LINES.items():
            if telling.match(line.value):
                return kind(lines, folder)
    expected = (
        "a moses.ini with [sections], a joshua.config with tm =, or a cdec.ini with formalism="
    )
    raise FormatError(name_of(path), None, f"expected {expected}")


def _weights_of(plan: Plan) -> Weights:
    """Without those of the features that search would compute unasked."""
    for name in sorted(name for name in plan.absent if plan.weights.get(name)):
        warn(f"the weight {name} is ignored, since the configuration declares no such feature")
    return Weights({name: value for name, value in plan.weights.items() if name not in plan.absent})
