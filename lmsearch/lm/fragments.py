"""Scored pieces of a sentence, and their minimized state."""

from dataclasses import dataclass, field

from lmsearch._util.tokens import Token


@dataclass(frozen=True, slots=True)
class State:
    """All that can change a fragment's score when it is joined. Equal states can recombine.

    Attributes
    ----------
    left : tuple
        The first words, whose scores are still estimates. A word that the model lacks is `<unk>`.
    right : tuple
        The last words, which are context for what follows.
    closed : bool
        Whether nothing added on the left can reach past `left`.
    anchored : bool
        Whether it starts the sentence.
    """

    left: tuple[Token, ...]
    right: tuple[Token, ...]
    closed: bool
    anchored: bool
    _model: int = field(compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Fragment:
    """Some words that were scored without their context.

    Parameters
    ----------
    score : float
        In log10, with rest costs for the words in the left state.
    state : State
        All that a join needs.
    """

    score: float
    state: State


def fingerprint_of(state: State) -> int:
    """That of the store that made the state."""
    return state._model
