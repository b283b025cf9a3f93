"""Scored pieces of a sentence, and their minimized state."""

from dataclasses import dataclass, field

from lmsearch._util.tokens import Token


@dataclass(frozen=True, slots=True)
class State:
    """All that can change a fragment's score when it is joined. Equal states can recombine.

    `left` holds the first words, whose scores are still estimates, and `right` the last words,
    which are context for what follows. A word that the model lacks appears as `<unk>`.
    """

    left: tuple[Token, ...]
    right: tuple[Token, ...]
    closed: bool
    """Whether words added on the right are out of reach of words added on the left."""
    anchored: bool
    """Whether the fragment starts with `ls.BOS`."""
    _model: int = field(compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Fragment:
    """Some words' log10 score, with rest costs for those in the left state."""

    score: float
    state: State


def fingerprint_of(state: State) -> int:
    """That of the store that made the state."""
    return state._model
