"""Subword pieces, as a tree of the prefixes that a network has read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(eq=False, slots=True)
class Encoded:
    """A source, which all its translations share."""

    vectors: Any  # The encoder's, by position.
    memory: Any = None  # Cross-attention's keys and values, laid out as a piece's, by position.


@dataclass(eq=False, slots=True)
class Piece:
    token: int
    parent: "Piece | None" = None
    position: int = 0
    source: Encoded | None = None
    memory: Any = None  # Once it has been read: by layer, key or value, head and unit.

    def followed_by(self, token: int) -> "Piece":
        return Piece(token, self, self.position + 1, self.source)

    def path(self) -> list["Piece"]:
        """From the first piece to itself."""
        pieces = [self]
        while pieces[-1].parent:
            pieces.append(pieces[-1].parent)
        return pieces[::-1]


def chain(tokens: Sequence[int], parent: Piece | None, source: Encoded | None) -> list[Piece]:
    pieces = []
    for token in tokens:
        parent = parent.followed_by(token) if parent else Piece(token, source=source)
        pieces.append(parent)
    return pieces


def ancestors(pieces: Sequence[Piece]) -> list[Piece]:
    """Those that are not among the pieces, parents first."""
    met, found = set(pieces), []
    for piece in pieces:
        ancestor = piece.parent
        while ancestor and ancestor not in met:
            met.add(ancestor)
            found.append(ancestor)
            ancestor = ancestor.parent
    return sorted(found, key=lambda piece: piece.position)
