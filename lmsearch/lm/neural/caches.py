"""Between the memories of pieces and the caches of `transformers`."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache, EncoderDecoderCache

from lmsearch.lm.neural.pieces import Piece


def cache_of(rows: Sequence[Sequence[Piece]], sources: Sequence[Tensor] | None) -> Any:
    """Each row has a batch member's past. All share the memories of the sources, if there are any.

    It has no configuration, so it keeps every position even for a model with a sliding window.
    """
    own, cross = DynamicCache(), DynamicCache()
    if rows[0]:
        memories = torch.stack([piece.memory for row in rows for piece in row])
        _fill(own, torch.unflatten(memories, 0, (len(rows), -1)))
    if sources is None:
        return own
    if sources:
        memories = sources[0] if len(sources) == 1 else torch.cat(list(sources))
        _fill(cross, memories.expand(len(rows), *memories.shape))
    return EncoderDecoderCache(own, cross)


def memories_in(cache: Any, first: int) -> Tensor:
    """By row and position from `first`, and then as a piece's memory is."""
    halves = [half[:, :, first:] for layer in cache.layers for half in (layer.keys, layer.values)]
    return torch.unflatten(torch.stack(halves), 0, (-1, 2)).permute(2, 4, 0, 1, 3, 5).contiguous()


def _fill(cache: Any, memories: Tensor) -> None:
    for layer, (keys, values) in enumerate(memories.permute(2, 3, 0, 4, 1, 5)):
        cache.update(keys, values, layer)
