"""Labelled bracket scoring."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from itertools import compress, zip_longest

from lmsearch._util.files import StrPath, name_of
from lmsearch.errors import InputError
from lmsearch.trees.files import Dialect, numbered_trees
from lmsearch.trees.simplifying import constituents, shrink, simplify
from lmsearch.trees.tree import Bracket, Tree, first_difference

Trees = StrPath | Iterable[Tree]

PUNCTUATION = frozenset([",", ":", "``", "''", "."])
SAME_LABELS = {"PRT": "ADVP"}


@dataclass(frozen=True)
class BracketScore:
    """Counts pooled over sentences, and the percentages that they give."""

    sentences: int = 0
    exact: int = 0
    """Sentences whose brackets all match."""
    matched: int = 0
    gold: int = 0
    test: int = 0
    words: int = 0
    correct_tags: int = 0

    def __add__(self, other: "BracketScore") -> "BracketScore":
        return BracketScore(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    @property
    def precision(self) -> float:
        return percent(self.matched, self.test)

    @property
    def recall(self) -> float:
        return percent(self.matched, self.gold)

    @property
    def f1(self) -> float:
        return percent(2 * self.matched, self.gold + self.test)

    def __str__(self) -> str:
        return (
            f"Sentences {self.sentences}\nPrecision {self.precision:.2f}\n"
            f"Recall {self.recall:.2f}\nF1 {self.f1:.2f}\n"
            f"Exact {percent(self.exact, self.sentences):.2f}\n"
            f"Tags {percent(self.correct_tags, self.words):.2f}"
        )


def percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0.0


def evaluate(gold: Trees, test: Trees, *, dialect: Dialect = "penn") -> BracketScore:
    """Scores trees, or files of them, against the gold trees of the same sentences.

    Wrappers, empty elements, function tags and what the gold tags call punctuation are left out,
    and PRT equals ADVP. `dialect` is that of the gold file.
    """
    total = BracketScore()
    pairs = zip_longest(_placed(gold, "gold", dialect), _placed(test, "test", "penn"))
    for expected, found in pairs:
        if expected is None or found is None:
            other = "test" if found is None else "gold"
            raise InputError(f"{(expected or found)[0]}: the {other} trees end before this one")
        if difference := first_difference(found[1].words, expected[1].words, ("it", expected[0])):
            raise InputError(f"{found[0]}: the trees are out of step: {difference}")
        total += _score_tree(expected[1], found[1])
    if not total.sentences:
        raise InputError("there are no trees to score")
    return total


def score_sentence(
    gold: Sequence[Bracket], test: Sequence[Bracket], tags: Iterable[tuple[str, str]]
) -> BracketScore:
    """Brackets match one to one."""
    matched = (Counter(gold) & Counter(test)).total()
    agreements = [expected == found for expected, found in tags]
    exact = matched == len(gold) == len(test)
    return BracketScore(1, exact, matched, len(gold), len(test), len(agreements), sum(agreements))


def _score_tree(gold: Tree, test: Tree) -> BracketScore:
    kept = [tag not in PUNCTUATION for tag in gold.tags]
    expected, found = (
        [b._replace(label=SAME_LABELS.get(b.label, b.label)) for b in shrink(constituents(t), kept)]
        for t in (gold, test)
    )
    return score_sentence(expected, found, compress(zip(gold.tags, test.tags, strict=True), kept))


def _placed(trees: Trees, role: str, dialect: Dialect) -> Iterator[tuple[str, Tree]]:
    """The simplified trees that have words, each after its place for a message."""
    if isinstance(trees, str | os.PathLike):
        prefix, numbered = f"{name_of(trees)}, line", numbered_trees(trees, dialect)
    else:
        prefix, numbered = f"{role} tree", enumerate(trees, 1)
    for number, tree in numbered:
        if simple := simplify(tree):
            yield f"{prefix} {number}", simple
