"""A neural backend over a causal model from `transformers`."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from lmsearch._util.extras import import_extra
from lmsearch._util.files import StrPath
from lmsearch.errors import InputError
from lmsearch.lm.neural.source import END

KEPT_WORDS = 1 << 16  # Whose pieces are remembered.


@dataclass(eq=False, slots=True)
class _State:
    piece: Any  # The last of the words so far, as a node of a `PieceTree`.
    next_scores: Any = None  # The model's distribution after it, once the state has been extended.


class Transformers:
    """A causal model from the `transformers` library, as a neural backend.

    A word scores the sum of its subword pieces, with a space before any word but the first.

    Parameters
    ----------
    name : str or path
        Its hub name or folder. Only safetensors are read, and no code is run.
    device : str, optional
        "cpu", "cuda" or "cuda:N". By default CUDA, if there is one.
    """

    def __init__(self, name: StrPath, *, device: str | None = None) -> None:
        transformers = import_extra("transformers", "neural")
        import_extra("torch", "neural")
        from lmsearch._util.devices import choose_device
        from lmsearch.lm.neural.causal_tree import PieceTree

        self._name, self._device = os.fspath(name), device
        place = choose_device(device)
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )
            model = transformers.AutoModelForCausalLM.from_pretrained(
                name, use_safetensors=True, trust_remote_code=False, use_kernels=False
            )
        except (OSError, ValueError) as error:
            raise InputError(f"cannot load the causal model {name}: {error}") from None
        self._end, first = self._tokenizer.eos_token_id, self._tokenizer.bos_token_id
        if self._end is None:
            raise InputError(f"{name} has no token that ends a text")
        self._first = self._end if first is None else first
        self._tree = PieceTree(model.float().eval().to(place), self._name)
        self._pieces_of = lru_cache(KEPT_WORDS)(self._split)

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (self._name, self._device)

    @property
    def tokens(self) -> int:
        """How many subword pieces have gone through the network."""
        return self._tree.evaluated

    def start(self) -> Any:
        """Begins a sentence.

        Returns
        -------
        object
            The state before its first word.
        """
        return _State(self._tree.root(self._first))

    def extend(self, pairs: Sequence[tuple[Any, str]]) -> list[tuple[float, Any]]:
        """One pass of the network. A word's last piece waits until its own state is extended.

        Parameters
        ----------
        pairs : sequence of tuple
            Each is a state and a word.

        Returns
        -------
        list of tuple
            Each word's log10 probability, and the state after it.
        """
        states = list(dict.fromkeys(state for state, _ in pairs))
        grown: dict[tuple[Any, int], Any] = {}
        paths = []
        for state, word in pairs:
            paths.append([state.piece])
            for token in self._pieces_of(word, state.piece.position == 0):
                last = paths[-1][-1]
                paths[-1].append(grown.setdefault((last, token), last.followed_by(token)))
        scores = {
            state.piece: state.next_scores for state in states if state.next_scores is not None
        }
        needed = dict.fromkeys(p for path in paths for p in path[:-1] if p not in scores)
        scores |= self._tree.evaluate(list(needed))
        for state in (state for state in states if state.next_scores is None):
            state.next_scores = scores[state.piece].clone()  # Or it would keep the whole batch.
        totals = self._tree.sum_paths(paths, scores)
        return [
            (total / math.log(10), _State(path[-1]))
            for total, path in zip(totals, paths, strict=True)
        ]

    def _split(self, word: str, is_first: bool) -> tuple[int, ...]:
        if word == END:
            return (self._end,)
        plain = {"add_special_tokens": False, "split_special_tokens": True}
        if is_first:
            return tuple(self._tokenizer(word, **plain).input_ids)
        # Tokenizers differ in what a leading space does, but agree on a word that follows another.
        before, both = self._tokenizer(["a", f"a {word}"], **plain).input_ids
        return tuple(both[len(before) :])


def _reopen(name: str, device: str | None) -> Transformers:
    return Transformers(name, device=device)
