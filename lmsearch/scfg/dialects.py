"""What differs between the grammars of cdec, Joshua and Moses, beyond how a rule is written."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lmsearch._fast.scfg import CdecReader, GrammarIndex, JoshuaReader, MosesReader, RuleReader
from lmsearch._util.tokens import BOS, EOS

UNKNOWN_WORD_SCORE = -100.0


@dataclass(frozen=True)
class Dialect:
    reader: type[RuleReader]
    goal: str
    has_markers: bool  # Whether the input is wrapped in them, for the glue to match.
    pass_through: Mapping[str, float]
    pass_known_words: bool
    glue: Mapping[str, float]  # For each piece that it attaches.
    every_rule: Mapping[str, float]


DIALECTS = {
    "cdec": Dialect(CdecReader, "S", False, {"PassThrough": 1.0}, True, {"Glue": 1.0}, {}),
    "joshua": Dialect(
        JoshuaReader, "GOAL", True, {"OOVPenalty": UNKNOWN_WORD_SCORE}, True, {"tm_glue_0": 1.0}, {}
    ),
    "moses": Dialect(
        MosesReader,
        "S",
        True,
        {"UnknownWordPenalty0": UNKNOWN_WORD_SCORE, "PhrasePenalty0": 1.0},
        False,
        {"TranslationModel1": math.log(2.718), "PhrasePenalty0": 1.0},
        {"PhrasePenalty0": 1.0},
    ),
}


def add_glue(
    index: GrammarIndex, dialect: Dialect, goal: str, labels: Sequence[str], *, is_movable: bool
) -> None:
    """The decoder's usual glue: in cdec over the first label, the default, and elsewhere over all.

    `is_movable` says whether a rule has a gap for the goal.
    """
    default_label = labels[0]
    if dialect.has_markers:
        index.add_glue(goal, [BOS], (BOS,), dialect.every_rule)
        for label in dict.fromkeys(labels):
            index.add_glue(goal, [goal, label], (0, 1), dialect.glue)
        index.add_glue(goal, [goal, EOS], (0, EOS), dialect.every_rule)
        return
    # Unless a rule can move it, glue starts the sentence. Saying so early collapses left state.
    start = () if is_movable else (BOS,)
    if goal != default_label:
        index.add_glue(goal, [default_label], (*start, 0), {})
    index.add_glue(goal, [goal, default_label], (0, 1), dialect.glue)
