"""What differs between the grammars of cdec, Joshua and Moses, beyond how a rule is written."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lmsearch._fast.core import Marker
from lmsearch._fast.scfg import CdecReader, GrammarIndex, JoshuaReader, MosesReader, RuleReader
from lmsearch._util.tokens import BOS, EOS, Token

UNKNOWN_WORD_SCORE = -100.0

Features = Mapping[str, float]
Target = tuple[Marker | int, ...]
Count = Callable[[int, int, int], Features]
"""The features that a decoder gives a rule for its gaps, source words and target words."""


@dataclass(frozen=True)
class Style:
    """How the rules of one file are read."""

    name: str  # What the names of their bare values start with.
    count: Count | None = None
    is_glue: bool = False
    scores: int = 0  # How many each of Moses's rules has, if that is known.
    skips_unary: bool = False


class Copy(NamedTuple):
    """A rule that passes a word through."""

    label: str
    target: tuple[str, ...]
    features: Features
    estimate: float = 0.0  # Of its score, for a span that keeps only its best labels.


class Copying(NamedTuple):
    copies_of: Callable[[str], Sequence[Copy]]
    takes_known_words: bool


@dataclass(frozen=True)
class Dialect:
    reader: type[RuleReader]
    rules: Style
    glue: Style
    goal: str
    piece: Features  # For each piece that the glue attaches.
    pass_through: Features
    pass_known_words: bool = True
    has_markers: bool = True  # Whether the input is wrapped in them, for the glue to match.
    limits_unary: bool = False  # Whether the span limit holds for unary rules.

    def copying(self, label: str) -> Copying:
        features = self.pass_through
        return Copying(lambda word: [Copy(label, (word,), features)], self.pass_known_words)


DIALECTS = {
    "cdec": Dialect(
        CdecReader,
        Style("PhraseModel"),
        Style("PhraseModel", is_glue=True),
        goal="S",
        piece={"Glue": 1.0},
        pass_through={"PassThrough": 1.0},
        has_markers=False,
    ),
    "joshua": Dialect(
        JoshuaReader,
        Style("tm_pt", lambda *_: {"PhrasePenalty": 1.0}),
        Style("tm_glue", is_glue=True),
        goal="GOAL",
        piece={"tm_glue_0": 1.0},
        pass_through={"OOVPenalty": UNKNOWN_WORD_SCORE},
        limits_unary=True,
    ),
    "moses": Dialect(
        MosesReader,
        Style("TranslationModel0", lambda *_: {"PhrasePenalty0": 1.0}),
        Style("TranslationModel1", lambda *_: {"PhrasePenalty0": 1.0}, is_glue=True),
        goal="S",
        piece={"TranslationModel1": math.log(2.718)},
        pass_through={"UnknownWordPenalty0": UNKNOWN_WORD_SCORE, "PhrasePenalty0": 1.0},
        pass_known_words=False,
    ),
}


@dataclass(frozen=True)
class Glue:
    """Adds a decoder's usual glue to an index."""

    index: GrammarIndex
    goal: str
    piece: Features
    count: Count | None

    def add_with_markers(self, default_label: str, labels: Sequence[str]) -> None:
        """With target syntax, a constituent of any of the `labels` can also be the sentence."""
        self.add([BOS], (BOS,), {})
        for label in dict.fromkeys([default_label, *labels]):
            self.add([self.goal, label], (0, 1), self.piece)
        self.add([self.goal, EOS], (0, EOS), {})
        if set(labels) - {"X", default_label}:
            for label in labels:
                self.add([BOS, label, EOS], (BOS, 0, EOS), {})

    def add_without_markers(self, label: str, *, is_movable: bool) -> None:
        """`is_movable` says whether a rule has a gap for the goal."""
        # Unless a rule can move it, glue starts the sentence. Saying so early collapses left state.
        start = () if is_movable else (BOS,)
        if self.goal != label:
            self.add([label], (*start, 0), {})
        self.add([self.goal, label], (0, 1), self.piece)

    def add(self, source: Sequence[Token], target: Target, features: Features) -> None:
        gaps = sum(isinstance(item, str) for item in source)
        markers = len(source) - gaps
        counted = self.count(gaps, markers, markers) if self.count else {}
        self.index.add_glue(self.goal, source, target, {**features, **counted})
