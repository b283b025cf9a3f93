"""Sorts and counts the windows of one block of text, a word at a time from the first."""

from libc.stdint cimport uint32_t, uint64_t
from libcpp.algorithm cimport sort

from ..core cimport Index, Word, address, as_index
from ..lm cimport SENTENCE_END

import numpy as np

ctypedef uint64_t Item  # A word of a window in the high half, and where it starts in the low.

cdef struct Block:
    const Word* tokens
    int order
    uint32_t* next_row


def sort_windows(tokens, int order):
    """The distinct windows that start after the first token and lie wholly in the block."""
    cdef size_t count = as_index(len(tokens) - order)
    items = tokens[1:count + 1].astype(np.uint64) << np.uint64(32)
    items |= np.arange(1, count + 1, dtype=np.uint32)
    items.sort()  # NumPy's sort is vectorised, and this first one is by far the largest.
    rows = np.empty((count, order + EXTRA_COLUMNS), np.uint32)
    cdef Item* first_item = <Item*>address(items, "uint64", count)
    cdef uint32_t* first_row = <uint32_t*>address(rows, "uint32", rows.size)
    cdef Block block = Block(<const Word*>address(tokens, "uint32", 0), order, first_row)
    with nogil:
        refine_groups(&block, first_item, count, 0)
    return rows[:(block.next_row - first_row) // (order + EXTRA_COLUMNS)]


cdef void refine_groups(Block* block, Item* items, size_t count, int column) noexcept nogil:
    """Takes items that are sorted by one column, and agree on those before it."""
    cdef size_t begin = 0
    cdef size_t end
    cdef Word word
    cdef int following
    while begin < count:
        word = items[begin] >> 32
        end = begin + 1
        while end < count and items[end] >> 32 == word:
            end += 1
        if end - begin == 1 or column == block.order:
            write_window(block, <Index>items[begin], end - begin)
        else:
            following = block.order if word == SENTENCE_END else column + 1
            refine(block, items + begin, end - begin, following)
        begin = end


cdef void refine(Block* block, Item* items, size_t count, int column) noexcept nogil:
    cdef const Word* words = block.tokens + (column if column < block.order else -1)
    cdef size_t i
    for i in range(count):
        items[i] = <Item>words[<Index>items[i]] << 32 | <Index>items[i]
    sort(items, items + count)
    refine_groups(block, items, count, column)


cdef inline void write_window(Block* block, Index start, size_t count) noexcept nogil:
    cdef uint32_t* row = block.next_row
    cdef Index position = start
    cdef int column
    for column in range(block.order):
        row[column] = block.tokens[position]
        position += row[column] != SENTENCE_END
    row[block.order] = block.tokens[start - 1]
    row[block.order + 1] = count
    block.next_row += block.order + EXTRA_COLUMNS
