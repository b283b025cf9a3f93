"""What lets a network read a tree of pieces as one sequence: masks, and the true positions."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from lmsearch.lm.neural.pieces import Encoded, Piece

# A model that has one of these looks back only so far, and may count by the order of its input.
WINDOWS = ("sliding_window", "window_size", "attention_chunk_size", "attention_window_size")


def window_of(config: Any) -> int | None:
    sizes = (getattr(config, name, None) for name in WINDOWS)
    return min((size for size in sizes if isinstance(size, int) and size > 0), default=None)


def ancestor_mask(past: Sequence[Piece], pieces: Sequence[Piece]) -> Tensor:
    """What is added to each new piece's attention scores, so that it sees only its own path."""
    numbers = {piece: number for number, piece in enumerate([*past, *pieces])}
    sees = np.eye(len(numbers), dtype=bool)
    for piece, number in numbers.items():
        if piece.parent:
            sees[number] |= sees[numbers[piece.parent]]
    return _additive(sees[len(past) :])


def source_mask(sources: Sequence[Encoded], pieces: Sequence[Piece]) -> Tensor:
    numbers = {source: number for number, source in enumerate(sources)}
    owners = np.repeat(np.arange(len(sources)), [len(source.vectors) for source in sources])
    wanted = [numbers[piece.source] for piece in pieces if piece.source]
    return _additive(np.equal.outer(wanted, owners))


def _additive(sees: NDArray[np.bool_]) -> Tensor:
    return torch.from_numpy(np.where(sees, np.float32(0), np.finfo(np.float32).min))[None, None]


@contextmanager
def positioned(decoder: Any, keys: Tensor, queries: Tensor) -> Iterator[None]:
    """The decoder of an encoder-decoder takes no positions, so the modules that use them are told.

    T5 and its kin have a bias for each distance. Marian, BART and theirs embed each position.
    """
    with ExitStack() as hooks:
        for module in decoder.modules():
            if hasattr(module, "relative_attention_bias"):
                size = int(keys.max()) + 1
                bias = module.compute_bias(size, size)[0].permute(1, 2, 0)[queries][:, keys]
                give = partial(lambda bias, *_: bias, bias)
                hooks.enter_context(module.relative_attention_bias.register_forward_hook(give))
            if hasattr(module, "embed_positions"):
                hooks.enter_context(
                    module.embed_positions.register_forward_pre_hook(
                        lambda _, given, named: (given, {**named, "position_ids": queries}),
                        with_kwargs=True,
                    )
                )
        yield
