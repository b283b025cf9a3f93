"""Runs a network over a passage, and gives its trees as objects or as text."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from typing import NamedTuple, TypeVar

import numpy as np
import torch

from lmsearch._fast.trees import TreePrinter
from lmsearch._util.devices import memory_errors
from lmsearch._util.threads import map_ahead
from lmsearch.parser.batches import Batch, Batcher, Numbers, cut_up
from lmsearch.parser.network import Network
from lmsearch.parser.precision import cudnn_precision, precision
from lmsearch.trees.tree import Tree, assemble

Output = TypeVar("Output")


class Pace(NamedTuple):
    batch_words: int
    sentences_at_once: int  # Enough that, sorted by length, they fill batches with little padding.
    helpers: int  # Threads to prepare batches, and as many to finish them. A CPU has none to spare.


PACES = {"cpu": Pace(1500, 1000, 0), "cuda": Pace(30_000, 20_000, 1)}


class Parses(NamedTuple):
    """A batch's trees, as [sentence, node] and for the tags [sentence, word]."""

    batch: Batch
    starts: Numbers
    stops: Numbers
    labels: Numbers
    tags: Numbers


class Pipeline:
    def __init__(self, network: Network, mixed: bool | None, batcher: Batcher) -> None:
        self._network, self._mixed, self._batcher = network, mixed, batcher
        lexicon = network.lexicon
        self._wrapper = [] if lexicon.wrapper is None else [lexicon.wrapper]
        self._chains = lexicon.chains
        self._tags = batcher.tags.spellings() if batcher.tags else lexicon.tags

    def trees(self) -> list[Tree | None]:
        return self._outputs(self._assembled, None)

    def lines(self) -> list[str]:
        printer = TreePrinter(self._batcher.words, self._chains, self._wrapper, self._tags)
        return self._outputs(lambda parses: printer.lines(parses.batch.chosen, *parses[1:]), "")

    def _outputs(self, finish: Callable[[Parses], Sequence[Output]], blank: Output) -> list[Output]:
        """The network runs on the caller's thread, between the helpers before and after it."""
        pace, lengths = PACES[self._network.device.type], self._batcher.words.lengths
        order = np.argsort(lengths, kind="stable")[np.count_nonzero(lengths == 0) :]
        groups = list(cut_up(order, lengths, pace.batch_words))
        helpers, outputs = pace.helpers * (len(groups) > 1), [blank] * len(lengths)
        with (
            closing(map_ahead(self._batcher.batch, groups, helpers)) as batches,
            closing(map_ahead(finish, map(self._parse, batches), helpers)) as finished,
        ):
            for number, output in zip(order.tolist(), chain.from_iterable(finished), strict=True):
                outputs[number] = output
        return outputs

    def _parse(self, batch: Batch) -> Parses:
        device, mixed = self._network.device, self._mixed
        with (
            torch.inference_mode(),
            cudnn_precision(device, mixed),
            precision(device, mixed),
            memory_errors(),
        ):
            nodes, labels, predicted = self._network.predict(batch.to(device))
        if self._batcher.tags:
            given, places = self._batcher.tags.matrix(batch.chosen)
            predicted = torch.from_numpy(given[places])
        assert predicted is not None
        columns = (*nodes, labels, predicted)
        return Parses(batch, *(column.contiguous().numpy(force=True) for column in columns))

    def _assembled(self, parses: Parses) -> list[Tree | None]:
        tags = np.array(self._tags, object)[parses.tags].tolist()
        counts, brackets = _in_preorder(self._chains, parses)
        trees: list[Tree | None] = []
        for words, row, count in zip(parses.batch.sentences(), tags, counts, strict=True):
            outer = [(label, 0, len(words)) for label in self._wrapper]
            trees.append(assemble(words, row[: len(words)], chain(outer, islice(brackets, count))))
        return trees


def _in_preorder(
    chains: Sequence[Sequence[str]], parses: Parses
) -> tuple[list[int], Iterator[tuple[str, int, int]]]:
    """How many brackets each sentence has, and all the brackets end to end."""
    _, starts, stops, labels, _ = parses
    sizes = np.array(list(map(len, chains)))[labels]
    rows, nodes = np.nonzero(sizes)
    order = np.lexsort((-stops[rows, nodes], starts[rows, nodes], rows))
    kept = rows[order], nodes[order]
    parts = chain.from_iterable(map(chains.__getitem__, labels[kept].tolist()))
    ends = (np.repeat(column[kept], sizes[kept]).tolist() for column in (starts, stops))
    return sizes.sum(axis=1).tolist(), zip(parts, *ends, strict=True)
