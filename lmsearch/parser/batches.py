"""Sentences and their trees as tensors."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from lmsearch._fast.trees import Passage
from lmsearch._util.tokens import MOST_COUNTED_WORDS, words_of
from lmsearch.parser.lexicon import END, PADDING, RESERVED, START, UNKNOWN, Lexicon, spelling
from lmsearch.trees.binary import EMPTY, chains_of
from lmsearch.trees.distances import to_distances
from lmsearch.trees.simplifying import constituents
from lmsearch.trees.tree import Tree, assemble

Words = Sequence[str]
Numbers = NDArray[np.int64]

END_CHARACTERS = 7  # A longer word is read as this many from each end.
IGNORED = -100  # The target that cross-entropy leaves out.


@dataclass(frozen=True)
class Batch:
    """Each sentence is padded with a start and an end. A form is a distinct spelling."""

    texts: Sequence[str]  # Of the whole passage.
    chosen: Numbers  # The batch's sentences among those.
    lengths: Tensor  # [sentence], in words.
    forms: Tensor  # [sentence, position]
    form_words: Tensor  # [form]
    form_characters: Tensor  # [form, character]
    tags: Tensor | None  # [sentence, position]

    def sentences(self) -> list[Words]:
        return [words_of(self.texts[number]) for number in self.chosen.tolist()]

    def to(self, device: torch.device) -> "Batch":
        tensors = {name: field for name, field in vars(self).items() if isinstance(field, Tensor)}
        changes: dict[str, Any] = {name: moved(field, device) for name, field in tensors.items()}
        return replace(self, **changes)


class Batcher:
    """Makes batches of a passage's sentences. Each of its forms is looked up only once."""

    def __init__(self, texts: Iterable[str], tags: Iterable[str] | None, lexicon: Lexicon) -> None:
        self._texts = tuple(texts)
        self.words = Passage(self._texts, MOST_COUNTED_WORDS + 1)
        spellings = list(map(spelling, self.words.spellings()))
        self._form_words = _numbered(map(str.lower, spellings), lexicon.word_numbers)
        self._form_characters = _characters(spellings, lexicon)
        self.tags = None if tags is None else Passage(tuple(tags), MOST_COUNTED_WORDS + 1)
        if self.tags:
            self._tag_numbers = _numbered(self.tags.spellings(), lexicon.tag_numbers)

    def batch(self, chosen: Numbers) -> Batch:
        """On the host."""
        lengths = self.words.lengths[chosen]
        forms, places = self.words.matrix(chosen)
        rows = np.concatenate([np.arange(RESERVED), forms + RESERVED])
        tags = None
        if self.tags:
            given, tag_places = self.tags.matrix(chosen)
            tags = _framed(self._tag_numbers[given + RESERVED][tag_places], lengths)
        return Batch(
            self._texts,
            chosen,
            torch.from_numpy(lengths),
            _framed(places + RESERVED, lengths),
            torch.from_numpy(self._form_words[rows]),
            torch.from_numpy(self._form_characters[rows]),
            tags,
        )


@dataclass(frozen=True)
class Target:
    """One gold tree, in numbers."""

    tags: list[int]
    spans: list[tuple[int, int, int]]  # A start, a stop and a label.
    distances: Sequence[float]
    split_labels: list[int]
    word_labels: list[int]

    @classmethod
    def of(cls, tree: Tree, lexicon: Lexicon) -> "Target":
        numbers, inner = lexicon.label_numbers, constituents(tree)
        chains = chains_of(inner)
        whole = (0, len(tree.words))
        parts = to_distances(assemble(tree.words, tree.tags, inner) if whole in chains else tree)
        split_labels = list(parts.labels)
        if whole not in chains and split_labels:  # Only the wrapper holds the children together.
            split_labels[int(np.argmax(parts.distances))] = EMPTY
        return cls(
            [lexicon.tag_numbers[tag] - RESERVED for tag in tree.tags],
            [(*span, numbers[label]) for span, label in chains.items()],
            parts.distances,
            [numbers[label] for label in split_labels],
            [numbers[chains.get((n, n + 1), EMPTY)] for n in range(len(tree.words))],
        )


def moved(numbers: Tensor, device: torch.device) -> Tensor:
    """From pinned memory, a copy to a GPU does not hold up the host."""
    return numbers.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else numbers


def padded(rows: Sequence[Sequence[float]], device: torch.device, filler: int = PADDING) -> Tensor:
    """Whole numbers, as a matrix."""
    lengths = np.fromiter(map(len, rows), np.int64)
    matrix = np.full((len(lengths), lengths.max()), filler, np.int64)
    matrix[np.arange(lengths.max()) < lengths[:, None]] = np.fromiter(chain(*rows), np.int64)
    return moved(torch.from_numpy(matrix), device)


def cut_up(
    order: Numbers, lengths: Numbers, most_words: int, most_sentences: int = 0
) -> Iterator[Numbers]:
    """Groups sentences in the order given. Padding counts as words, and 0 is no limit."""
    first, ordered = 0, lengths[order]
    while first < len(order):
        size = most_sentences or len(order)
        if most_words:
            some = ordered[first : first + min(size, most_words // ordered[first])]
            words = np.maximum.accumulate(some) * np.arange(1, len(some) + 1)
            size = max(1, int(words.searchsorted(most_words, "right")))
        yield order[first : first + size]
        first += size


def _framed(numbers: Numbers, lengths: Numbers) -> Tensor:
    matrix = np.full((len(lengths), numbers.shape[1] + 2), PADDING, np.int64)
    np.copyto(matrix[:, 1:-1], numbers, where=np.arange(numbers.shape[1]) < lengths[:, None])
    matrix[:, 0], matrix[np.arange(len(lengths)), lengths + 1] = START, END
    return torch.from_numpy(matrix)


def _characters(spellings: list[str], lexicon: Lexicon) -> Numbers:
    """A row for each reserved form, and then for each spelling."""
    ends = END_CHARACTERS
    short = [form if len(form) <= 2 * ends else form[:ends] + form[-ends:] for form in spellings]
    lengths = np.fromiter(map(len, short), np.int64)
    codes = np.frombuffer("".join(short).encode("utf-32-le"), "<u4")
    matrix = np.full((RESERVED + len(short), 2 * ends), PADDING, np.int64)
    matrix[:RESERVED, 0] = UNKNOWN, UNKNOWN, START, END
    numbers = lexicon.numbers_by_code.take(codes, mode="clip")
    matrix[RESERVED:][np.arange(2 * ends) < lengths[:, None]] = numbers
    return matrix


def _numbered(items: Iterable[str], numbers: dict[str, int]) -> Numbers:
    """After the reserved numbers, which stand for themselves."""
    return np.fromiter(chain(range(RESERVED), map(numbers.get, items, repeat(UNKNOWN))), np.int64)
