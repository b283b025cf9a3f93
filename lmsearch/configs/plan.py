"""What a configuration file describes, before any rules or models are loaded."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import ClassVar

from lmsearch._util.files import StrPath, read_lines
from lmsearch.configs.model_files import ModelFile
from lmsearch.configs.settings import Setting
from lmsearch.forest.conventions import ConventionsName
from lmsearch.forest.forest import Forest
from lmsearch.forest.weights import Weights, read_weights
from lmsearch.lattices.lattice import Lattice
from lmsearch.scfg.dialects import Copy, Copying
from lmsearch.scfg.grammar import Grammar, grammar_with
from lmsearch.scfg.loading import Options, Rules
from lmsearch.scfg.markup import Segment
from lmsearch.scfg.tables import Table, no_rules, with_table

NO_SPAN_LIMIT = 1 << 30


class Plan(ABC):
    """A subclass reads one decoder's file. Relative paths start from `folder`."""

    format: ClassVar[ConventionsName]

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.tables: list[Table] = []
        self.models: dict[str, ModelFile] = {}
        self.weights: Mapping[str, float] = {}
        self.goal, self.copy_labels = "S", ["X"]
        self.declared: set[str] = set()  # Features that some input may lack.
        self.absent: set[str] = set()  # Those that search computes, but the file does not declare.
        self.list_size: Setting | None = None

    @abstractmethod
    def own_weights(self) -> Mapping[str, float]:
        """Read only if no others are given."""

    def other_weights(self, given: StrPath | Mapping[str, float]) -> Mapping[str, float]:
        """To take the place of the file's own."""
        if isinstance(given, str | os.PathLike):
            return read_weights(given, self.format)[0]
        return Weights(given)

    def read_tables(self) -> Rules:
        rules = no_rules(self.goal, self.copy_labels)
        for table in self.tables:
            rules = with_table(rules, table, self.format)
        return rules

    @abstractmethod
    def grammar_of(self, rules: Rules) -> Grammar:
        """Of its tables."""

    @abstractmethod
    def parse(self, grammar: Grammar, rules: Rules, source: Segment | Lattice) -> Forest:
        """Of a line of input, as its decoder reads one."""

    def printed(self, word: str) -> str:
        return word

    def _grammar(self, rules: Rules, copying: Copying | None, *, any_goal: bool = False) -> Grammar:
        declared = tuple(sorted(self.declared))
        options = Options(
            self.format, False, None, None, bool(copying), copying, any_goal, declared
        )
        return grammar_with(rules, options)

    def _copy(self, label: str, target: tuple[str, ...], features: Mapping[str, float]) -> Copy:
        estimate = sum(self.weights.get(name, 0.0) * value for name, value in features.items())
        return Copy(label, target, features, estimate)


def numbered_lines(path: StrPath) -> Iterator[Setting]:
    """Those that are not blank, each as a setting with no name."""
    with read_lines(path) as lines:
        for line in lines:
            if line.strip():
                yield Setting(lines.path, lines.number, "", line.strip())


def label_probabilities(lines: list[Setting]) -> dict[str, float]:
    """Of pairs such as `NP 0.2`."""
    found = {}
    for line in lines:
        fields = line.value.split()
        if len(fields) % 2:
            raise line.error("expected a label and its probability")
        for label, text in zip(fields[::2], fields[1::2], strict=True):
            pair = line.part(f"{label} ", text)
            found[label] = pair.number()
            if found[label] < 0:
                raise pair.error("expected a probability, and not its log")
    return found
