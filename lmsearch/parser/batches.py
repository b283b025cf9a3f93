"""Sentences and their trees as tensors."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from itertools import chain, count, repeat

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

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

    sentences: Sequence[Words]
    lengths: Tensor  # [sentence], in words.
    forms: Tensor  # [sentence, position]
    form_words: Tensor  # [form]
    form_characters: Tensor  # [form, character]
    tags: Tensor | None  # [sentence, position]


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


def make_batch(
    sentences: Sequence[Words], tags: Sequence[Words] | None, lexicon: Lexicon, device: torch.device
) -> Batch:
    forms: dict[str, int] = defaultdict(count(RESERVED).__next__)
    lengths = _lengths(sentences)
    form_rows = _framed(map(forms.__getitem__, chain.from_iterable(sentences)), lengths)
    spellings = list(map(spelling, forms))
    words = chain(range(RESERVED), _numbered(map(str.lower, spellings), lexicon.word_numbers))
    tag_rows = None
    if tags:
        tag_rows = _framed(_numbered(chain.from_iterable(tags), lexicon.tag_numbers), lengths)
    return Batch(
        sentences,
        _moved(lengths, device),
        _moved(form_rows, device),
        _moved(np.fromiter(words, np.int64), device),
        _moved(_characters(spellings, lexicon), device),
        None if tag_rows is None else _moved(tag_rows, device),
    )


def padded(rows: Sequence[Sequence[float]], device: torch.device, filler: int = PADDING) -> Tensor:
    """Whole numbers, as a matrix."""
    return _moved(_matrix(chain.from_iterable(rows), _lengths(rows), filler), device)


def cut_up(
    order: Iterable[int], lengths: Sequence[int], most_words: int, most_sentences: int = 0
) -> Iterator[list[int]]:
    """Groups sentences in the order given. Padding counts as words, and 0 is no limit."""
    group: list[int] = []
    longest = 0
    for index in order:
        longest = max(longest, lengths[index])
        if group and (0 < most_words < longest * (len(group) + 1) or len(group) == most_sentences):
            yield group
            group, longest = [], lengths[index]
        group.append(index)
    if group:
        yield group


def _lengths(rows: Iterable[Sized]) -> Numbers:
    return np.fromiter(map(len, rows), np.int64)


def _matrix(items: Iterable[float], lengths: Numbers, filler: int = PADDING) -> Numbers:
    """The rows come end to end, which spares making a list for each."""
    matrix = np.full((len(lengths), lengths.max()), filler, np.int64)
    matrix[np.arange(lengths.max()) < lengths[:, None]] = np.fromiter(items, np.int64)
    return matrix


def _framed(items: Iterable[int], lengths: Numbers) -> Numbers:
    matrix = np.full((len(lengths), lengths.max() + 2), PADDING, np.int64)
    matrix[:, 0], matrix[:, 1:-1] = START, _matrix(items, lengths)
    matrix[np.arange(len(lengths)), lengths + 1] = END
    return matrix


def _characters(spellings: list[str], lexicon: Lexicon) -> Numbers:
    """A row for each reserved form, and then for each spelling."""
    ends = END_CHARACTERS
    short = [form if len(form) <= 2 * ends else form[:ends] + form[-ends:] for form in spellings]
    numbers = _numbered("".join(short), lexicon.character_numbers)
    lengths = np.concatenate([np.ones(RESERVED, np.int64), _lengths(short)])
    return _matrix(chain([UNKNOWN, UNKNOWN, START, END], numbers), lengths)


def _numbered(items: Iterable[str], numbers: dict[str, int]) -> Iterator[int]:
    return map(numbers.get, items, repeat(UNKNOWN))


def _moved(numbers: Numbers, device: torch.device) -> Tensor:
    return torch.from_numpy(numbers).to(device)
