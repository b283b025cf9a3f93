"""Packs the arrays of a trie: rows of bits, and pointers."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from ..core cimport Index, address

import numpy as np


def pack_rows(columns):
    """Takes `(numbers, width)` for each field of a row. Every number must fit its width."""
    cdef size_t count = len(columns[0][0])
    cdef uint64_t row_bits = sum([bits for _, bits in columns])
    rows = np.zeros(count * row_bits // 8 + SPARE_BYTES, np.uint8)
    cdef uint8_t* data = <uint8_t*>address(rows, "uint8", 0)
    cdef const uint32_t* values
    cdef uint64_t offset = 0
    cdef size_t row
    for numbers, width in columns:
        values = <const uint32_t*>address(numbers, "uint32", count)
        with nogil:
            for row in range(count):
                write_bits(data, row * row_bits + offset, values[row])
        offset += width
    return rows


def pack_pointers(numbers):
    """The blocks and the low bits that `pointers.pxd` describes, for numbers that never fall."""
    padded = np.pad(numbers, (0, 2 * BLOCK_SIZE - 1 - (len(numbers) - 1) % BLOCK_SIZE), "edge")
    offsets = padded.reshape(-1, BLOCK_SIZE) - padded[::BLOCK_SIZE, None]
    widths = np.frexp(offsets[:, -1] // (BLOCK_SIZE + 1))[1]  # The fewest that leave at most 64.
    blocks = np.zeros((len(offsets), sizeof(PointerBlock) // 4), np.uint32)
    blocks[:, 0] = padded[::BLOCK_SIZE]
    blocks[1:, 1] = np.cumsum(widths[:-1])
    lows = np.zeros(widths.sum() * BLOCK_SIZE // 8 + SPARE_BYTES, np.uint8)
    cdef PointerBlock* block_at = <PointerBlock*>address(blocks, "uint32", 0)
    cdef const Index* offset_at = <const Index*>address(offsets, "uint32", 0)
    cdef uint8_t* low_bits = <uint8_t*>address(lows, "uint8", 0)
    cdef size_t block
    for block in range(len(blocks) - 1):
        fill_block(block_at + block, offset_at + block * BLOCK_SIZE, low_bits)
    return blocks, lows


cdef void fill_block(PointerBlock* block, const Index* offsets, uint8_t* lows) noexcept:
    cdef size_t width = block[1].lows - block.lows
    cdef size_t place, one
    for place in range(BLOCK_SIZE):
        one = (offsets[place] >> width) + place
        block.highs[one // 64] |= <uint64_t>1 << one % 64
        write_bits(
            lows, <uint64_t>block.lows * BLOCK_SIZE + place * width, offsets[place] % (1 << width)
        )
