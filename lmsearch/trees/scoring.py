"""Labelled bracket scoring."""

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from itertools import compress

from lmsearch.errors import DataWarning, InputError
from lmsearch.trees.files import Dialect
from lmsearch.trees.pairing import Parses, Trees, paired
from lmsearch.trees.simplifying import WRAPPERS, shrink
from lmsearch.trees.tree import Bracket, Tree

PUNCTUATION = frozenset([",", ":", "``", "''", "."])
SAME_LABELS = {"PRT": "ADVP"}
GOLD_WRAPPERS = (*WRAPPERS, "S1", "VROOT")  # Any other gold root, such as S, is a phrase.


@dataclass(frozen=True)
class BracketScore:
    """Counts pooled over sentences, and the percentages that they give.

    Parameters
    ----------
    sentences : int
        Those scored.
    exact : int
        Those whose brackets are all right.
    matched, gold, test : int
        The brackets in both trees, in the gold ones and in the others.
    words : int
        Those scored.
    correct_tags : int
        Those with the gold tag.
    """

    sentences: int = 0
    exact: int = 0
    matched: int = 0
    gold: int = 0
    test: int = 0
    words: int = 0
    correct_tags: int = 0

    def __add__(self, other: "BracketScore") -> "BracketScore":
        return BracketScore(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    @property
    def precision(self) -> float:
        """The percentage of the test brackets that are right."""
        return percent(self.matched, self.test)

    @property
    def recall(self) -> float:
        """The percentage of the gold brackets that were found."""
        return percent(self.matched, self.gold)

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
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


def evaluate(gold: Trees, test: Parses, *, dialect: Dialect = "penn") -> BracketScore:
    """Scores trees against the gold trees of the same sentences.

    Wrappers, empty elements, function tags and what the gold tags call punctuation are left out,
    and PRT equals ADVP. A root is a wrapper if no gold phrase has its label.

    Parameters
    ----------
    gold : path or iterable of Tree
        The right trees.
    test : path or iterable of Tree or None
        A failed parse, which is None or a tree like `(())` in a file, misses everything.
    dialect : {"penn", "historical"}
        That of the gold file.

    Returns
    -------
    BracketScore
        Pooled over the sentences.
    """
    pairs = list(paired(gold, test, dialect))
    if not pairs:
        raise InputError("there are no trees to score")
    if failed := [pair.place for pair in pairs if pair.test is None]:
        cause = f"{len(failed)} of {len(pairs)} parses failed, and count as all missed"
        warnings.warn(f"{cause}; the first is {failed[0]}", DataWarning, stacklevel=2)
    phrases = _phrase_labels(pair.gold for pair in pairs)
    return sum((_score_tree(pair.gold, pair.test, phrases) for pair in pairs), BracketScore())


def score_sentence(
    gold: Sequence[Bracket], test: Sequence[Bracket], tags: Iterable[tuple[str, str]]
) -> BracketScore:
    """Brackets match one to one."""
    matched = (Counter(gold) & Counter(test)).total()
    agreements = [expected == found for expected, found in tags]
    exact = matched == len(gold) == len(test)
    return BracketScore(1, exact, matched, len(gold), len(test), len(agreements), sum(agreements))


def _phrase_labels(gold: Iterable[Tree]) -> set[str]:
    labels = {b.label for tree in gold for b in tree.brackets[tree.label in GOLD_WRAPPERS :]}
    return {SAME_LABELS.get(label, label) for label in labels.difference(WRAPPERS)}


def _score_tree(gold: Tree, test: Tree | None, phrases: set[str]) -> BracketScore:
    kept = [tag not in PUNCTUATION for tag in gold.tags]
    expected = _counted(gold, kept, phrases)
    if test is None:
        return BracketScore(sentences=1, gold=len(expected), words=sum(kept))
    tags = compress(zip(gold.tags, test.tags, strict=True), kept)
    return score_sentence(expected, _counted(test, kept, phrases), tags)


def _counted(tree: Tree, kept: Sequence[bool], phrases: set[str]) -> list[Bracket]:
    brackets = [Bracket(SAME_LABELS.get(label, label), a, b) for label, a, b in tree.brackets]
    is_wrapped = bool(brackets) and brackets[0].label not in phrases
    return shrink(brackets[is_wrapped:], kept)
