"""Brings each n-gram the probability of its suffix, with no sorting and no lookup.

Put a word before each of some n-grams that are in dictionary order, and the longer n-grams are in
order too. So going through a level's predecessors meets the next level's n-grams in order for
each first word, and a counter for each word gives every one its place.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from lmsearch._fast.estimation import take_places
from lmsearch.lm.estimation.counting import Counted
from lmsearch.lm.estimation.spool import Array, Spool
from lmsearch.lm.estimation.workspace import Workspace

# The position wraps in levels too large for a store, and only stores use it.
SUFFIX = np.dtype([("prob", "f4"), ("position", "u4")])
PLACED = np.dtype([("place", "i8"), ("suffix", "u8")])  # A SUFFIX moves faster as one number.


class Family(NamedTuple):
    """Some consecutive n-grams, and the consecutive records that belong to them."""

    parents: range
    sizes: Array
    members: range


def families(ngrams: Spool, field: str, rows: int) -> Iterator[Family]:
    """Cuts up a level so that no piece has more than `rows` members, unless one n-gram does."""
    parent = member = 0
    for chunk in ngrams.chunks(rows):
        sizes = np.ascontiguousarray(chunk[field])
        ends = np.cumsum(sizes, dtype=np.int64)
        done = 0
        while done < len(sizes):
            before = int(ends[done - 1]) if done else 0
            stop = max(done + 1, int(np.searchsorted(ends, before + rows, "right")))
            members = range(member + before, member + int(ends[stop - 1]))
            yield Family(range(parent + done, parent + stop), sizes[done:stop], members)
            done = stop
        parent, member = parent + len(sizes), member + int(ends[-1])


def link_suffixes(level: Counted, probs: Spool, vocabulary_size: int, space: Workspace) -> Spool:
    """A `SUFFIX` for each n-gram of the next level."""
    size = len(level.predecessors)
    capacity = space.rows(2 * SUFFIX.itemsize, size)
    pieces = _placed(level, probs, vocabulary_size, space)
    groups = [pieces] if size <= capacity else _spill(pieces, size, capacity, space)
    suffixes = space.spool(SUFFIX)
    for group in groups:
        start = len(suffixes)
        block = np.empty(min(capacity, size - start), np.uint64)
        for piece in group:
            block[piece["place"] - start] = piece["suffix"]
        suffixes.append(block)
    level.predecessors.close()
    return suffixes


def _placed(
    level: Counted, probs: Spool, vocabulary_size: int, space: Workspace
) -> Iterator[Array]:
    starting_with = np.zeros(vocabulary_size, np.int64)
    for words in level.predecessors.chunks(max(space.chunk_rows, vocabulary_size)):
        starting_with += np.bincount(words, minlength=vocabulary_size)
    next_places = np.cumsum(starting_with) - starting_with

    def place(family: Family) -> Array:
        parents, sizes, members = family
        suffixes = np.empty(len(parents), SUFFIX)
        suffixes["prob"] = probs.read(parents.start, parents.stop)
        suffixes["position"] = np.arange(parents.start, parents.stop)
        piece = np.empty(len(members), PLACED)
        piece["suffix"] = np.repeat(suffixes.view(np.uint64), sizes)
        piece["place"] = take_places(
            level.predecessors.read(members.start, members.stop), next_places
        )
        return piece

    return space.pipe(place, families(level.ngrams, "predecessors", space.chunk_rows))


def _spill(
    pieces: Iterable[Array], size: int, capacity: int, space: Workspace
) -> Iterator[Iterator[Array]]:
    """Groups the records by the block that holds their place. Each block's size is known."""
    spool = space.spool(PLACED)
    starts = range(0, size, capacity)
    ends = list(starts)
    for piece in pieces:
        blocks = piece["place"] // capacity
        order = np.argsort(blocks.astype(np.min_scalar_type(len(starts))), kind="stable")
        numbers, firsts = np.unique(blocks[order], return_index=True)
        for block, records in zip(numbers, np.split(piece[order], firsts)[1:], strict=True):
            spool.write(ends[block], records)
            ends[block] += len(records)
    for start, end in zip(starts, ends, strict=True):
        yield spool.chunks(space.chunk_rows, start, end)
    spool.close()
