"""A rising sequence in about four bits a number: Elias-Fano coding, in blocks of 64.

A number is its block's base plus an offset. The offset's low bits are packed apart, and what is
left, plus the number's place in the block, is the position of a one among the block's 128 bits.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from ..core cimport Index, Range, prefetch, trailing_zeros

cdef enum:
    BLOCK_SIZE = 64

cdef struct PointerBlock:
    Index base
    # Where its low bits start, in 64-bit words. So the next block's start gives their width.
    uint32_t lows
    uint64_t[2] highs

cdef struct Pointers:
    const PointerBlock* blocks  # With one to spare.
    const uint8_t* lows
    uint64_t last_low_bit  # Reads stop here, whatever a damaged block says.


cdef inline uint64_t low_start(
    const Pointers* pointers, const PointerBlock* block, size_t place
) noexcept nogil:
    return min(<uint64_t>block.lows * BLOCK_SIZE + place * low_width(block), pointers.last_low_bit)


cdef inline size_t low_width(const PointerBlock* block) noexcept nogil:
    return (block[1].lows - block.lows) % 32


cdef inline Range pointers_at(const Pointers* pointers, size_t index) noexcept nogil:
    """A number and the next, whose one is the next in the block."""
    cdef const PointerBlock* block = pointers.blocks + index // BLOCK_SIZE
    cdef size_t place = index % BLOCK_SIZE
    cdef size_t in_first = running_ones(block.highs[0]) >> 56
    cdef size_t half = place >= in_first
    cdef size_t one = select_one(block.highs[half], place - half * in_first) % 64
    cdef uint64_t later = block.highs[half] & (~<uint64_t>1 << one)
    cdef size_t next_half = half | (later == 0)
    cdef size_t next_one = trailing_zeros(later if later else block.highs[1] | <uint64_t>1 << 63)
    cdef Index end = number_at(pointers, block, place + 1, 64 * next_half + next_one)
    return Range(
        number_at(pointers, block, place, 64 * half + one),
        end if place + 1 < BLOCK_SIZE else block[1].base,
    )


cdef inline Index number_at(
    const Pointers* pointers, const PointerBlock* block, size_t place, size_t one
) noexcept nogil:
    cdef size_t low = read_bits(pointers.lows, low_start(pointers, block, place), low_width(block))
    return block.base + ((one - place) << low_width(block) | low)


cdef inline void expect_block(const Pointers* pointers, size_t index) noexcept nogil:
    prefetch(pointers.blocks + index // BLOCK_SIZE)
    prefetch(&pointers.blocks[index // BLOCK_SIZE + 1].lows)


cdef inline void expect_lows(const Pointers* pointers, size_t index) noexcept nogil:
    cdef const PointerBlock* block = pointers.blocks + index // BLOCK_SIZE
    prefetch(pointers.lows + low_start(pointers, block, index % BLOCK_SIZE) // 8)
