"""Bracket scoring with the habits of EVALB (Sekine and Collins), for comparing with papers.

A wrapper other than TOP is a free match, each tree's own tags choose the words to delete, and a
sentence whose words then differ leaves the score.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import compress

from lmsearch._fast.core import Lines
from lmsearch._util.files import StrPath, name_of, read_lines
from lmsearch.errors import FormatError, InputError
from lmsearch.trees.scoring import PUNCTUATION, SAME_LABELS, BracketScore, score_sentence
from lmsearch.trees.simplifying import EMPTY_ELEMENT, category, shrink
from lmsearch.trees.syntax import scan_trees
from lmsearch.trees.tree import Bracket, Tree, assemble

VALID, ERROR, SKIPPED = range(3)
IGNORED_SETTINGS = ("DEBUG", "MAX_ERROR")


@dataclass
class Parameters:
    cutoff: int = 40
    labelled: bool = True
    deleted: set[str] = field(default_factory=set)
    uncounted: set[str] = field(default_factory=set)  # In a sentence's length.
    same_labels: dict[str, str] = field(default_factory=dict)
    same_words: dict[str, str] = field(default_factory=dict)

    @classmethod
    def collins(cls) -> "Parameters":
        return cls(40, True, {"TOP", EMPTY_ELEMENT, *PUNCTUATION}, {EMPTY_ELEMENT}, SAME_LABELS)

    @classmethod
    def load(cls, path: StrPath) -> "Parameters":
        parameters = cls()
        with read_lines(path) as lines:
            for line in lines:
                if line.strip() and not line.lstrip().startswith("#"):
                    parameters._read(line.split(), lines)
        return parameters

    def _read(self, fields: list[str], lines: Lines) -> None:
        match fields:
            case ["CUTOFF_LEN", number] if number.isdecimal() and len(number) < 10:
                self.cutoff = int(number)
            case ["LABELED", "0" | "1" as switch]:
                self.labelled = switch == "1"
            case ["DELETE_LABEL", label]:
                self.deleted.add(label)
            case ["DELETE_LABEL_FOR_LENGTH", label]:
                self.uncounted.add(label)
            case ["EQ_LABEL", one, other]:
                self.same_labels[other] = self.same_labels.get(one, one)
            case ["EQ_WORD", one, other]:
                self.same_words[other] = self.same_words.get(one, one)
            case [name, _] if name in IGNORED_SETTINGS:
                pass
            case _:
                raise lines.unexpected("one of EVALB's settings")


@dataclass(frozen=True)
class SentenceScore:
    length: int
    status: int
    score: BracketScore = field(default_factory=BracketScore)
    crossing: int = 0


def score_files(gold: StrPath, test: StrPath, parameters: Parameters) -> list[SentenceScore]:
    """Both files have one tree a line. A blank test line or a failed parse skips its sentence."""
    expected, found = list(_line_trees(gold, False)), list(_line_trees(test, True))
    for trees in (expected, found):
        while len(trees) > min(len(expected), len(found)) and not trees[-1].words:
            trees.pop()
    if len(expected) != len(found):
        raise InputError(
            f"{name_of(gold)} has {len(expected)} lines, but {name_of(test)} has {len(found)}"
        )
    return [_row(*pair, parameters) for pair in zip(expected, found, strict=True)]


def _line_trees(path: StrPath, failures: bool) -> Iterator[Tree]:
    """As EVALB reads them: a line may be blank, or a row of trees with no root."""
    with read_lines(path) as lines:
        for line in lines:
            words: list[str] = []
            tags, brackets = [], []
            try:
                for tree in scan_trees(Lines([line.encode()], lines.path), failures=failures):
                    brackets += [(n, a + len(words), b + len(words)) for n, a, b in tree.brackets]
                    words += tree.words
                    tags += tree.tags
            except FormatError as error:
                raise lines.error(error.cause) from None
            yield assemble(words, tags, brackets)


def _row(gold: Tree, test: Tree, parameters: Parameters) -> SentenceScore:
    length = sum(tag not in parameters.uncounted for tag in gold.tags)
    gold, test = _reduced(gold, parameters), _reduced(test, parameters)
    if not test.words or test.words != gold.words:
        return SentenceScore(length, ERROR if test.words else SKIPPED)
    score = score_sentence(gold.brackets, test.brackets, zip(gold.tags, test.tags, strict=True))
    crossing = sum(any(_cross(one, other) for other in gold.brackets) for one in test.brackets)
    return SentenceScore(length, VALID, score, crossing)


def _reduced(tree: Tree, parameters: Parameters) -> Tree:
    same, kept = parameters.same_labels, [tag not in parameters.deleted for tag in tree.tags]
    brackets = [(category(label), a, b) for label, a, b in shrink(tree.brackets, kept)]
    return assemble(
        [parameters.same_words.get(word, word) for word in compress(tree.words, kept)],
        [same.get(tag, tag) for tag in compress(tree.tags, kept)],
        [
            (same.get(label, label) if parameters.labelled else "", start, stop)
            for label, start, stop in brackets
            if label not in parameters.deleted
        ],
    )


def _cross(one: Bracket, other: Bracket) -> bool:
    first, second = sorted([one[1:], other[1:]])
    return first[0] < second[0] < first[1] < second[1]
