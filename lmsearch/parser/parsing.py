"""Sentences to trees."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
import torch

from lmsearch._util.devices import choose_device, memory_errors
from lmsearch._util.files import StrPath
from lmsearch._util.tokens import Sentence, words_of, words_within
from lmsearch.errors import InputError
from lmsearch.parser.batches import Words, cut_up, make_batch
from lmsearch.parser.network import Network
from lmsearch.parser.precision import precision
from lmsearch.parser.settings import Settings
from lmsearch.parser.storage import load_network, save_network
from lmsearch.trees.binary import split_chain
from lmsearch.trees.tree import Tree, assemble, check_labels

MAX_WORDS = 5000
BATCH_WORDS = {"cpu": 1500, "cuda": 30_000}


class Parser:
    """A trained parser, from `Parser.load` or `train`. Threads can share one."""

    _network: Network
    _training: dict[str, Any]
    _mixed: bool | None = None  # A pickle from version 0.1 has none.
    _chains: list[Sequence[str]]

    def __init__(self) -> None:
        raise TypeError("use Parser.load(folder) or lmsearch.parser.train")

    @classmethod
    def load(
        cls, folder: StrPath, *, device: str | None = None, mixed_precision: bool | None = None
    ) -> "Parser":
        """Reads a model.

        Parameters
        ----------
        folder : path
            As `train` or `save` left it.
        device : str, optional
            "cpu", "cuda" or "cuda:N". By default CUDA, if there is one.
        mixed_precision : bool, optional
            Whether to compute partly in bfloat16. By default only on a GPU.

        Returns
        -------
        Parser
            Ready to parse.
        """
        chosen = choose_device(device)
        network, training = load_network(folder)
        return cls._of(network.to(chosen), training, mixed_precision)

    @classmethod
    def _of(cls, network: Network, training: dict[str, Any], mixed: bool | None) -> "Parser":
        parser = cls.__new__(cls)
        parser._network, parser._training, parser._mixed = network.eval(), training, mixed
        parser._chains = list(map(split_chain, network.lexicon.labels))
        return parser

    @property
    def settings(self) -> Settings:
        """Those that it was trained with."""
        return self._network.settings

    @property
    def dev_f1(self) -> float:
        """What the model scored on the development trees that chose it."""
        return float(self._training["dev_f1"])

    def save(self, folder: StrPath) -> None:
        """Writes the model.

        Parameters
        ----------
        folder : path
            It is made if need be.
        """
        save_network(self._network, folder, self._training)

    def parse(self, sentence: Sentence, tags: Sentence | None = None) -> Tree:
        """Parses a sentence.

        Parameters
        ----------
        sentence : str or iterable of str
            Words between spaces, or the words themselves.
        tags : str or iterable of str, optional
            They are kept. Only some models need them.

        Returns
        -------
        Tree
            Over the same words.
        """
        [tree] = self.parse_batch([sentence], None if tags is None else [tags])
        if tree is None:
            raise InputError("an empty sentence has no tree")
        return tree

    def parse_batch(
        self, sentences: Iterable[Sentence], tags: Iterable[Sentence] | None = None
    ) -> list[Tree | None]:
        """Parses many sentences, much faster than one by one.

        Parameters
        ----------
        sentences : iterable of sentences
            Each is a string, or its words.
        tags : iterable, optional
            Each sentence's.

        Returns
        -------
        list of Tree or None
            In order, with None for an empty sentence.
        """
        if isinstance(sentences, str):
            raise TypeError("expected several sentences, not one string")
        words = list(map(words_to_parse, sentences))
        given = None if tags is None else list(map(words_of, tags))
        lengths = list(map(len, words))
        self._check(lengths, given)
        trees: list[Tree | None] = [None] * len(words)
        order = sorted(filter(lengths.__getitem__, range(len(words))), key=lengths.__getitem__)
        for group in cut_up(order, lengths, BATCH_WORDS[self._network.device.type]):
            found = self._parse_group(
                [words[n] for n in group], given and [given[n] for n in group]
            )
            for index, tree in zip(group, found, strict=True):
                trees[index] = tree
        return trees

    def _check(self, lengths: list[int], tags: Sequence[Words] | None) -> None:
        if tags is None and self.settings.tag_size:
            raise InputError(
                "this model needs tags: pass tags=, or use --tagged and write word/TAG"
            )
        if tags is not None:
            if list(map(len, tags)) != lengths:
                raise InputError("expected one tag for each word of each sentence")
            check_labels({tag for row in tags for tag in row})

    def _parse_group(self, words: list[Words], tags: Sequence[Words] | None) -> Iterator[Tree]:
        network, lexicon = self._network, self._network.lexicon
        with torch.inference_mode(), precision(network.device, self._mixed), memory_errors():
            nodes, labels, predicted = network.predict(
                make_batch(words, tags, lexicon, network.device)
            )
        if tags is None:
            assert predicted is not None
            tags = np.array(lexicon.tags, object)[predicted.numpy(force=True)].tolist()
        counts, brackets = _in_preorder(self._chains, labels, *nodes)
        for sentence, row, count in zip(words, tags, counts, strict=True):
            outer = [] if lexicon.wrapper is None else [(lexicon.wrapper, 0, len(sentence))]
            yield assemble(sentence, row[: len(sentence)], chain(outer, islice(brackets, count)))


def parser_of(network: Network, mixed: bool | None) -> Parser:
    """For a network in training, which has no record yet."""
    return Parser._of(network, {}, mixed)


def network_of(parser: Parser) -> Network:
    return parser._network


def training_of(parser: Parser) -> dict[str, Any]:
    """The record of the run that made it."""
    return parser._training


def words_to_parse(sentence: Sentence) -> Words:
    return words_within(sentence, MAX_WORDS)


def _in_preorder(
    chains: Sequence[Sequence[str]], *columns: torch.Tensor
) -> tuple[list[int], Iterator[tuple[str, int, int]]]:
    """How many brackets each sentence has, and all the brackets end to end."""
    labels, starts, stops = (column.numpy(force=True) for column in columns)
    sizes = np.array(list(map(len, chains)))[labels]
    rows, nodes = np.nonzero(sizes)
    order = np.lexsort((-stops[rows, nodes], starts[rows, nodes], rows))
    kept = rows[order], nodes[order]
    parts = chain.from_iterable(map(chains.__getitem__, labels[kept].tolist()))
    ends = (np.repeat(column[kept], sizes[kept]).tolist() for column in (starts, stops))
    return sizes.sum(axis=1).tolist(), zip(parts, *ends, strict=True)
