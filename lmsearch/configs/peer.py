"""Another decoder's model, as its configuration file describes it."""

import os
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from lmsearch._util.files import StrPath, read_lines
from lmsearch._util.tokens import Sentence, text_of
from lmsearch.configs.model_files import ModelFile
from lmsearch.configs.settings import ConfigLine
from lmsearch.errors import InputError
from lmsearch.forest.weights import Weights, read_weights
from lmsearch.lattices.lattice import Lattice
from lmsearch.scfg.dialects import Copy, Copying
from lmsearch.scfg.grammar import Grammar, grammar_with
from lmsearch.scfg.loading import Options, Rules
from lmsearch.scfg.markup import Segment, segment_of
from lmsearch.scfg.tables import Table, no_rules, with_table
from lmsearch.translating.frontends import GrammarFrontend, Reading

NO_SPAN_LIMIT = 1 << 30


class PeerFrontend(GrammarFrontend):
    """A subclass reads one decoder's file. Its `rules` and `grammar` are set once they are loaded.

    Relative paths start from `folder`.
    """

    rules: Rules

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files: list[Path] = []  # All that it names.
        self.grammar_folders: Sequence[StrPath] = ()  # Where its input may name grammars.
        self.tables: list[Table] = []
        self.models: dict[str, ModelFile] = {}
        self.weights: Mapping[str, float] = {}
        self.goal, self.copy_labels = "S", ["X"]
        self.declared: set[str] = set()  # Features that some input may lack.
        self.absent: set[str] = set()
        self.list_size: ConfigLine | None = None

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

    def read(self, source: Sentence | Lattice) -> Reading:
        if isinstance(source, Lattice):
            return self._read_lattice(source)
        segment = segment_of(text_of(source))
        if segment.grammars and self.format != "cdec":
            raise InputError("a segment's grammar= is only for cdec's configurations")
        return self._read_segment(segment)

    @abstractmethod
    def _read_segment(self, segment: Segment) -> Reading:
        """As its decoder reads a line."""

    def _read_lattice(self, lattice: Lattice) -> Reading:
        return Reading(lattice)

    def _file(self, line: ConfigLine, *folders: Path) -> Path:
        self.files.append(line.file(*folders or [self.folder]))
        return self.files[-1]

    def _grammar(self, rules: Rules, copying: Copying | None, *, any_goal: bool = False) -> Grammar:
        declared = tuple(sorted(self.declared))
        options = Options(
            self.format, False, None, None, bool(copying), copying, any_goal, declared
        )
        return grammar_with(rules, options)

    def _copy(self, label: str, target: tuple[str, ...], features: Mapping[str, float]) -> Copy:
        estimate = sum(self.weights.get(name, 0.0) * value for name, value in features.items())
        return Copy(label, target, features, estimate)


def numbered_lines(path: StrPath) -> Iterator[ConfigLine]:
    """Those that are not blank, each as a setting with no name."""
    with read_lines(path) as lines:
        for line in lines:
            if line.strip():
                yield ConfigLine(lines.path, lines.number, "", line.strip())


def label_probabilities(lines: list[ConfigLine]) -> dict[str, float]:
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
