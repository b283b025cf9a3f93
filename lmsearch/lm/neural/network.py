"""Runs a model from `transformers` on new pieces, behind the cached memories of their ancestors.

A *tree* pass takes any pieces as one sequence, so a shared prefix is even copied only once. A *row*
pass takes pieces of one position as a batch, as generation does. That is slower, but every model
can do it, and it applies the model's own sliding window.
"""

import inspect
import time
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import torch
from torch import Tensor

from lmsearch._util.devices import memory_errors
from lmsearch.errors import InputError, LimitError
from lmsearch.lm.neural.caches import cache_of, memories_in
from lmsearch.lm.neural.pieces import Encoded, Piece, ancestors, chain
from lmsearch.lm.neural.trees import ancestor_mask, positioned, source_mask, window_of

MOST_PIECES = 256  # In one pass. Each has a score for the whole vocabulary.
TOLERANCE = 1e-2
UNSUITED = (AttributeError, IndexError, KeyError, RuntimeError, TypeError, ValueError)


class DeviceMemoryError(LimitError, MemoryError):
    """A command goes on to its next sentence."""


class Network:
    """For one thread at a time."""

    def __init__(self, model: Any, name: str) -> None:
        self._model, self._name, config = model, name, model.config
        self.reads_source = bool(config.is_encoder_decoder)
        # Later releases of transformers rename it, and earlier ones would ignore the new name.
        is_renamed = "cache" in inspect.signature(model.forward).parameters
        self._cache_argument = "cache" if is_renamed else "past_key_values"
        limits = (getattr(config, key, None) for key in ("max_position_embeddings", "n_positions"))
        self._most_positions = min(filter(None, limits), default=None)
        # Within it, a window hides nothing, however it is counted.
        self._longest_tree = min(filter(None, [self._most_positions, window_of(config), 1 << 12]))
        self.tokens, self.seconds = 0, 0.0
        self._choose_passes()
        self.tokens, self.seconds = 0, 0.0

    def encode(self, tokens: Sequence[int]) -> Encoded:
        self._check_length(len(tokens), "a source")
        try:
            with torch.inference_mode(), memory_errors():
                started = time.perf_counter()
                vectors = self._model.get_encoder()(input_ids=self._tensor([tokens]))[0][0]
                self.seconds += time.perf_counter() - started
        except MemoryError:
            raise self._out_of_memory() from None
        return Encoded(vectors)

    def read(self, pieces: Sequence[Piece]) -> list[Any]:
        """The natural-log distribution after each. A parent is earlier, or has been read."""
        self._check_length(max(piece.position for piece in pieces) + 1, "a translation")
        with torch.inference_mode():
            return self._read(pieces)

    def _read(self, pieces: Sequence[Piece]) -> list[Any]:
        """What is too much for one pass, or for the device's memory, is read in halves."""
        if len(pieces) <= MOST_PIECES:
            try:
                with memory_errors():
                    if (scores := self._read_at_once(pieces)) is not None:
                        return scores
            except MemoryError:
                if len(pieces) == 1:
                    raise self._out_of_memory() from None
        return self._read(pieces[: len(pieces) // 2]) + self._read(pieces[len(pieces) // 2 :])

    def _read_at_once(self, pieces: Sequence[Piece]) -> list[Any] | None:
        if self._takes_trees and max(piece.position for piece in pieces) < self._longest_tree:
            past = ancestors(pieces)
            return (
                self._read_tree(past, pieces)
                if len(past) + len(pieces) <= self._longest_tree
                else None
            )
        scores: dict[Piece, Any] = {}
        for row in _by_position(pieces):
            scores.update(zip(row, self._read_rows(row), strict=True))
        return [scores[piece] for piece in pieces]

    def _read_tree(self, past: Sequence[Piece], pieces: Sequence[Piece]) -> list[Any]:
        device = self._model.device
        positions = self._tensor([piece.position for piece in (*past, *pieces)])
        own, mask = positions[len(past) :], ancestor_mask(past, pieces).to(device)
        sources = list(dict.fromkeys(piece.source for piece in pieces if piece.source))
        if not sources:
            return self._run([past], [pieces], [], position_ids=own[None], attention_mask=mask)
        across = source_mask(sources, pieces).to(device) if len(sources) > 1 else None
        with positioned(self._model.get_decoder(), positions, own):
            masks = {"decoder_attention_mask": mask, "attention_mask": across}
            return self._run([past], [pieces], sources, **masks)

    def _read_rows(self, pieces: Sequence[Piece]) -> list[Any]:
        sources = [pieces[0].source] if pieces[0].source else []
        return self._run([p.path()[:-1] for p in pieces], [[p] for p in pieces], sources)

    def _run(
        self,
        past: Sequence[Sequence[Piece]],
        rows: Sequence[Sequence[Piece]],
        sources: Sequence[Encoded],
        **inputs: Any,
    ) -> list[Any]:
        is_cached = all(source.memory is not None for source in sources)
        across = [source.memory for source in sources if is_cached] if sources else None
        cache, tokens = cache_of(past, across), self._tensor([[p.token for p in r] for r in rows])
        if sources:
            vectors = torch.cat([source.vectors for source in sources]).expand(len(rows), -1, -1)
            inputs |= {"encoder_outputs": (vectors,), "decoder_input_ids": tokens}
        else:
            inputs["input_ids"] = tokens
        started = time.perf_counter()
        logits = self._model(**inputs, use_cache=True, **{self._cache_argument: cache}).logits
        self.seconds += time.perf_counter() - started
        pieces = [piece for row in rows for piece in row]
        memories = memories_in(cache.self_attention_cache if sources else cache, len(past[0]))
        for piece, memory in zip(pieces, memories.flatten(0, 1), strict=True):
            piece.memory = memory
        if not is_cached:
            sizes = [len(source.vectors) for source in sources]
            parts = torch.split(memories_in(cache.cross_attention_cache, 0)[0], sizes)
            for source, part in zip(sources, parts, strict=True):
                source.memory = part
        self.tokens += len(pieces)
        return list(logits.flatten(0, 1).log_softmax(-1).cpu().numpy())

    def _choose_passes(self) -> None:
        """Some models take positions from the order of their input, or have no attention at all."""
        for self._takes_trees in (True, False):
            try:
                if self._agrees_with_a_plain_pass():
                    return
            except LimitError:
                raise
            except UNSUITED:
                continue
        raise InputError(
            f"{self._name} has no cache of keys and values to share; write a backend of "
            "your own for it"
        )

    def _agrees_with_a_plain_pass(self) -> bool:
        """Its tokens are none of the first few, one of which may be padding."""
        stray, wanted = (self.encode(some) if self.reads_source else None for some in ([9], [7, 8]))
        others, path = chain([7, 5, 6], None, stray), chain([6, 8, 9], None, wanted)
        self.read([others[0], path[0], path[0].followed_by(7), others[1], path[1]])
        found = torch.from_numpy(self.read([others[2], path[2]])[1])
        inputs = {"decoder_input_ids" if wanted else "input_ids": self._tensor([[6, 8, 9]])}
        with torch.inference_mode():
            plain = self._model(**{"input_ids": self._tensor([[7, 8]]), **inputs}).logits[0, -1]
        return torch.allclose(found, plain.log_softmax(-1).cpu(), atol=TOLERANCE)

    def _tensor(self, numbers: Any) -> Tensor:
        return torch.tensor(numbers, device=self._model.device)

    def _check_length(self, pieces: int, what: str) -> None:
        if self._most_positions and pieces > self._most_positions:
            limit = f"at most {self._most_positions:,} subword pieces"
            raise LimitError(f"{self._name} reads {limit}, and {what} has more")

    def _out_of_memory(self) -> DeviceMemoryError:
        return DeviceMemoryError(f"{self._model.device} has too little memory to run {self._name}")


def _by_position(pieces: Sequence[Piece]) -> Iterator[list[Piece]]:
    """Each group has one source."""
    sources = {source: number for number, source in enumerate({p.source: 0 for p in pieces})}

    def place(piece: Piece) -> tuple[int, int]:
        return piece.position, sources[piece.source]

    return (list(group) for _, group in groupby(sorted(pieces, key=place), place))
