"""An aligned bitext, as the arrays that extraction reads."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.lm import Vocabulary
from lmsearch._fast.training import NO_WORD, sort_suffixes
from lmsearch.training.texts import Indices, Text
from lmsearch.training.treebank import Treebank

Keys = NDArray[np.uint64]  # Each is two numbers, so that one sort orders by both.


class Side(NamedTuple):
    vocabulary: Vocabulary
    words: Indices
    link_starts: Indices
    links: Indices


class Lexicon(NamedTuple):
    starts: Indices
    targets: Indices
    costs: NDArray[np.float32]


class Index(NamedTuple):
    """`_fast/training/bitext/bitext.pxd` explains the arrays."""

    source: Side
    target: Side
    lexicon: Lexicon
    treebank: Treebank | None
    suffixes: Indices  # Of the treebank's productions if there is one, or else of the source words.


def build_index(source: Text, target: Text, links: Indices, treebank: Treebank | None) -> Index:
    sides = _side(source, links[:, 0], links[:, 1]), _side(target, links[:, 1], links[:, 0])
    searched = source.words if treebank is None else treebank.productions
    return Index(*sides, _lexicon(*sides), treebank, sort_suffixes(searched))


def _side(text: Text, own_ends: Indices, other_ends: Indices) -> Side:
    positions, links = _halves(_counted(_keys(own_ends, other_ends))[0])
    return Side(*text, _starts(positions, len(text.words)), links)


def _lexicon(source: Side, target: Side) -> Lexicon:
    """Relative frequencies of links, where an unaligned word is linked to NO_WORD."""
    linked = np.repeat(source.words, np.diff(source.link_starts)), target.words[source.links]
    none = np.array([NO_WORD], np.uint32)
    keys = _keys(*linked), _keys(_unaligned(source), none), _keys(none, _unaligned(target))
    pairs, counts = _counted(np.concatenate(keys))
    sources, targets = _halves(pairs)
    costs = [np.log10(np.bincount(given, counts)[given] / counts) for given in (sources, targets)]
    starts = _starts(sources, len(source.vocabulary))
    return Lexicon(starts, targets, np.stack(costs, axis=1).astype(np.float32).ravel())


def _unaligned(side: Side) -> Indices:
    words: Indices = side.words[(np.diff(side.link_starts) == 0) & (side.words != NO_WORD)]
    return words


def _keys(first: Indices, second: Indices) -> Keys:
    return first.astype(np.uint64) << np.uint64(32) | second


def _halves(keys: Keys) -> tuple[Indices, Indices]:
    return (keys >> np.uint64(32)).astype(np.uint32), keys.astype(np.uint32)


def _counted(keys: Keys) -> tuple[Keys, NDArray[np.intp]]:
    return np.unique(keys, return_counts=True)


def _starts(rows: Indices, row_count: int) -> Indices:
    """Where each row starts among some sorted items, and then where the last ends."""
    return np.cumsum(np.bincount(rows + 1, minlength=row_count + 1), dtype=np.uint32)
