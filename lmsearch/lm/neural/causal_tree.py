"""Runs a causal model over a tree of subword pieces, so that shared prefixes are run only once.

A pass takes new pieces as one sequence, behind the cached keys and values of all their ancestors.
A mask lets each attend only to its own.
"""

import inspect
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor

from lmsearch._util.devices import memory_errors
from lmsearch._util.extras import import_extra
from lmsearch.errors import InputError, LimitError

MOST_PIECES = 256  # In one pass. Each has a score for the whole vocabulary.
TOLERANCE = 1e-2


@dataclass(eq=False, slots=True)
class Piece:
    token: int
    parent: "Piece | None"
    position: int
    memory: Tensor | None = None  # By layer, key or value, head and unit.

    def followed_by(self, token: int) -> "Piece":
        return Piece(token, self, self.position + 1)


class PieceTree:
    def __init__(self, model: Any, name: str) -> None:
        self._model, self._name, self._lock = model, name, threading.Lock()
        self._new_cache = import_extra("transformers", "neural").DynamicCache
        # Later releases of transformers rename it, and earlier ones would ignore the new name.
        is_renamed = "cache" in inspect.signature(model.forward).parameters
        self._cache_argument = "cache" if is_renamed else "past_key_values"
        config = model.config
        limits = (
            getattr(config, key, None) for key in ("max_position_embeddings", "sliding_window")
        )
        self._most_positions = min(filter(None, limits), default=None)
        self.evaluated = 0
        self._check_masking()
        self.evaluated = 0

    def root(self, token: int) -> Piece:
        return Piece(token, None, 0)

    def evaluate(self, pieces: Sequence[Piece]) -> dict[Piece, Tensor]:
        """The natural-log distribution after each. A parent is earlier, or was evaluated before."""
        scores: dict[Piece, Tensor] = {}
        with self._lock, torch.no_grad(), memory_errors():
            for first in range(0, len(pieces), MOST_PIECES):
                some = pieces[first : first + MOST_PIECES]
                scores.update(zip(some, self._run(some), strict=True))
        return scores

    def sum_paths(
        self, paths: Sequence[Sequence[Piece]], scores: Mapping[Piece, Tensor]
    ) -> list[float]:
        """What each path's pieces score after its first, with one transfer from the device."""
        picked = [scores[one][other.token] for path in paths for one, other in pairwise(path)]
        values = iter(torch.stack(picked).tolist() if picked else ())
        return [sum(next(values) for _ in path[1:]) for path in paths]

    def _run(self, pieces: Sequence[Piece]) -> Tensor:
        if self._most_positions and max(p.position for p in pieces) >= self._most_positions:
            raise LimitError(f"{self._name} reads at most {self._most_positions:,} subword pieces")
        device, past = self._model.device, _ancestors(pieces)
        cache = self._cache_of(past)  # The model adds the new pieces to it.
        output = self._model(
            input_ids=torch.tensor([[piece.token for piece in pieces]], device=device),
            position_ids=torch.tensor([[piece.position for piece in pieces]], device=device),
            attention_mask=_mask(past, pieces).to(device),
            use_cache=True,
            **{self._cache_argument: cache},
        )
        layers = [
            torch.stack([layer.keys[0, :, len(past) :], layer.values[0, :, len(past) :]])
            for layer in cache.layers
        ]
        for piece, memory in zip(pieces, torch.stack(layers).unbind(3), strict=True):
            piece.memory = memory.clone()
        self.evaluated += len(pieces)
        return torch.log_softmax(output.logits[0], -1)

    def _cache_of(self, past: Sequence[Piece]) -> Any:
        cache = self._new_cache()
        if past:
            memories = torch.stack([p.memory for p in past if p.memory is not None], 3)
            for layer, (keys, values) in enumerate(memories):
                cache.update(keys[None], values[None], layer)
        return cache

    def _check_masking(self) -> None:
        """Some models take positions from the order of their input, or have no attention at all."""
        root = self.root(1)
        stray, second = root.followed_by(2), root.followed_by(3)
        third = second.followed_by(4)
        try:
            self.evaluate([root, stray, second])
            found = self.evaluate([stray.followed_by(0), third])[third]
            with torch.no_grad():
                plain = self._model(torch.tensor([[1, 3, 4]], device=self._model.device)).logits
            agrees = torch.allclose(found, torch.log_softmax(plain[0, -1], -1), atol=TOLERANCE)
        except (AttributeError, IndexError, RuntimeError, TypeError, ValueError):
            agrees = False
        if not agrees:
            raise InputError(
                f"{self._name} cannot score a tree of prefixes, which takes causal attention that "
                "obeys a mask and given positions; write a backend of your own for it"
            )


def _ancestors(pieces: Sequence[Piece]) -> list[Piece]:
    """Those that are not among the pieces, parents first."""
    new = set(pieces)
    found: dict[Piece, None] = {}
    for piece in pieces:
        ancestor = piece.parent
        while ancestor and ancestor not in found and ancestor not in new:
            found[ancestor], ancestor = None, ancestor.parent
    return sorted(found, key=lambda piece: piece.position)


def _mask(past: Sequence[Piece], pieces: Sequence[Piece]) -> Tensor:
    """What is added to each new piece's attention scores."""
    every = [*past, *pieces]
    numbers = {piece: number for number, piece in enumerate(every)}
    sees = torch.eye(len(every), dtype=torch.bool).numpy()
    for piece in sorted(every, key=lambda piece: piece.position):
        if piece.parent:
            sees[numbers[piece]] |= sees[numbers[piece.parent]]
    hidden = ~torch.from_numpy(sees[len(past) :])
    return (hidden * torch.finfo(torch.float32).min)[None, None]
