"""Sentences to trees."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from lmsearch._util.devices import choose_device
from lmsearch._util.files import StrPath
from lmsearch._util.tokens import Sentence, check_length, first_words, words_within
from lmsearch.errors import InputError
from lmsearch.parser.batches import Batcher, Words
from lmsearch.parser.network import Network
from lmsearch.parser.pipeline import PACES, Pipeline
from lmsearch.parser.settings import Settings
from lmsearch.parser.storage import load_network, save_network
from lmsearch.trees.tree import Tree, check_labels

MAX_WORDS = 5000


class Parser:
    """A trained parser, from `Parser.load` or `train`. Threads can share one."""

    _network: Network
    _training: dict[str, Any]
    _mixed: bool | None = None  # A pickle from version 0.1 has none.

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
        return parser

    @property
    def settings(self) -> Settings:
        """Those that it was trained with."""
        return self._network.settings

    @property
    def dev_f1(self) -> float:
        """What the model scored on the development trees that chose it."""
        return float(self._training["dev_f1"])

    @property
    def sentences_at_once(self) -> int:
        """How many to give it in one call, for full speed on its device."""
        return PACES[self._network.device.type].sentences_at_once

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
        return self._pipeline(sentences, tags).trees()

    def parse_to_text(
        self, sentences: Iterable[Sentence], tags: Iterable[Sentence] | None = None
    ) -> list[str]:
        """Parses many sentences and prints their trees, fast enough to keep up with a GPU.

        Parameters
        ----------
        sentences : iterable of sentences
            Each is a string, or its words.
        tags : iterable, optional
            Each sentence's.

        Returns
        -------
        list of str
            What `str` gives for each tree of `parse_batch`, and "" for an empty sentence.
        """
        return self._pipeline(sentences, tags).lines()

    def _pipeline(self, sentences: Iterable[Sentence], tags: Iterable[Sentence] | None) -> Pipeline:
        if isinstance(sentences, str):
            raise TypeError("expected several sentences, not one string")
        if tags is None and self.settings.tag_size:
            raise InputError(
                "this model needs tags: pass tags=, or use --tagged and write word/TAG"
            )
        given = None if tags is None else _texts(tags)
        batcher = Batcher(_texts(sentences), given, self._network.lexicon)
        check_length(batcher.words.lengths.max(initial=0), MAX_WORDS)
        if batcher.tags:
            if not np.array_equal(batcher.tags.lengths, batcher.words.lengths):
                raise InputError("expected one tag for each word of each sentence")
            check_labels(batcher.tags.spellings())
        return Pipeline(self._network, self._mixed, batcher)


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


def _texts(sentences: Iterable[Sentence]) -> list[str]:
    return [text if type(text) is str else " ".join(first_words(text)) for text in sentences]
