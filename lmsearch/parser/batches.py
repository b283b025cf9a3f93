"""Sentences and their trees as tensors."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import torch
from torch import Tensor

from lmsearch.parser.lexicon import END, PADDING, RESERVED, START, UNKNOWN, Lexicon, spelling
from lmsearch.trees.binary import EMPTY, chains_of
from lmsearch.trees.distances import to_distances
from lmsearch.trees.simplifying import constituents
from lmsearch.trees.tree import Tree, assemble

Words = Sequence[str]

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
    rows = [list(map(forms.__getitem__, sentence)) for sentence in sentences]
    spellings = list(map(spelling, forms))
    words = [lexicon.word_numbers.get(form.lower(), UNKNOWN) for form in spellings]
    characters = [[UNKNOWN], [UNKNOWN], [START], [END]]
    characters += [_numbered(_shortened(form), lexicon.character_numbers) for form in spellings]
    return Batch(
        sentences,
        torch.tensor(list(map(len, sentences)), device=device),
        padded(map(_framed, rows), device),
        torch.tensor([*range(RESERVED), *words], device=device),
        padded(characters, device),
        tags and padded((_framed(_numbered(row, lexicon.tag_numbers)) for row in tags), device),  # type: ignore[arg-type]
    )


def padded(rows: Iterable[Sequence[float]], device: torch.device, filler: int = PADDING) -> Tensor:
    """Whole numbers, as a matrix."""
    listed = list(rows)
    lengths = np.array([len(row) for row in listed])
    matrix = np.full((len(listed), lengths.max()), filler, np.int64)
    matrix[np.arange(lengths.max()) < lengths[:, None]] = [item for row in listed for item in row]
    return torch.from_numpy(matrix).to(device)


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


def _framed(numbers: list[int]) -> list[int]:
    return [START, *numbers, END]


def _numbered(items: Iterable[str], numbers: dict[str, int]) -> list[int]:
    return [numbers.get(item, UNKNOWN) for item in items]


def _shortened(form: str) -> str:
    return form[:END_CHARACTERS] + form[END_CHARACTERS:][-END_CHARACTERS:]
