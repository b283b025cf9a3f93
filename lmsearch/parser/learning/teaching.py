"""Learning from plain text, which a slower and better parser turns into trees."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from lmsearch._util.files import StrPath, name_of, read_lines, write_atomically
from lmsearch._util.progress import progress_bar
from lmsearch._util.tokens import Sentence
from lmsearch.errors import InputError, LimitError
from lmsearch.parser.batches import Words
from lmsearch.parser.lexicon import Lexicon
from lmsearch.parser.parsing import Parser, network_of, training_of, words_to_parse
from lmsearch.trees.files import read_trees
from lmsearch.trees.tree import Tree

Unlabelled = StrPath | Iterable[Sentence]
Vectors = dict[str, NDArray[np.float32]]

KEPT_TREES = "teacher-{}.mrg"
LABELS_SHOWN = 5
VECTOR_SCALE = 0.5  # Large, so that rare words stay near their like among the unseen ones.


class Teacher:
    """A parser, and the sentences that it is to parse. Making one checks both."""

    def __init__(self, parser: Parser, text: Unlabelled, gold: Sequence[Tree], dev: Sequence[Tree]):
        if parser.settings.tag_size:
            raise InputError("the teacher needs tags, which plain text does not have")
        _check_labels(network_of(parser).lexicon, Lexicon.of(gold, 1))
        labelled = {tree.words for tree in (*gold, *dev)}
        sentences = read_sentences(text) if isinstance(text, str | os.PathLike) else text
        self._sentences = [s for s in map(words_to_parse, sentences) if s and s not in labelled]
        if not self._sentences:
            raise InputError("the unlabelled text has no sentence that the treebank lacks")
        self._parser = parser
        lesson = training_of(parser), self._sentences
        self.digest = hashlib.sha256(repr(lesson).encode()).hexdigest()

    def kept_trees(self, folder: Path) -> Path:
        return folder / KEPT_TREES.format(self.digest[:16])

    def trees(self, folder: Path, shown: bool) -> list[Tree]:
        """One for each sentence. They are kept in the folder, for a run that goes on."""
        path = self.kept_trees(folder)
        distinct = sorted(dict.fromkeys(self._sentences), key=len)
        if not path.exists():
            self._write_trees(distinct, path, shown)
        trees = dict(zip(distinct, read_trees(path), strict=True))
        return [trees[words] for words in self._sentences]

    def _write_trees(self, sentences: Sequence[Words], path: Path, shown: bool) -> None:
        at_once = self._parser.sentences_at_once
        with (
            write_atomically(path) as stream,
            progress_bar("trees from the teacher", len(sentences), enabled=shown) as advance,
        ):
            for first in range(0, len(sentences), at_once):
                trees = self._parser.parse_to_text(sentences[first : first + at_once])
                stream.write("".join(f"{tree}\n" for tree in trees).encode())
                advance(len(trees))

    def word_vectors(self, words: Sequence[str], size: int) -> Vectors:
        """The principal components of its encoder's vectors, for these words and its own."""
        if (encoder := network_of(self._parser).embedder.encoder) is None:
            return {}
        known = encoder.input_vectors(words)
        vectors = torch.stack([*known.values()]).cpu()
        vectors -= vectors.mean(dim=0)
        axes = torch.linalg.svd(vectors, full_matrices=False).Vh[:size]
        vectors = torch.nn.functional.pad(vectors @ axes.T, (0, size - len(axes)))
        vectors = torch.nn.functional.normalize(vectors) * VECTOR_SCALE * size**0.5
        return dict(zip(known, vectors.numpy(), strict=True))


def read_sentences(path: StrPath) -> list[Words]:
    with read_lines(path) as lines:
        try:
            sentences = list(map(words_to_parse, lines))
        except LimitError as error:
            raise lines.error(str(error)) from None
    if not any(sentences):
        raise InputError(f"{name_of(path)}: the unlabelled text is empty")
    return sentences


def _check_labels(teacher: Lexicon, treebank: Lexicon) -> None:
    taught, gold = (
        {*lexicon.tags, *(label for chain in lexicon.chains for label in chain)}
        for lexicon in (teacher, treebank)
    )
    differences = [
        f"only the {owner} has {' '.join(sorted(own)[:LABELS_SHOWN])}"
        + " ..." * (len(own) > LABELS_SHOWN)
        for owner, own in [("teacher", taught - gold), ("treebank", gold - taught)]
        if own
    ]
    if differences:
        raise InputError(f"the teacher's labels are not the treebank's: {'; '.join(differences)}")
