"""Numbers of up to 32 bits, packed end to end. An array of them ends with SPARE_BYTES."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

cdef extern from *:
    const uint64_t EACH_BYTE "0x0101010101010101ULL"

cdef enum:
    SPARE_BYTES = 8  # So that any number can be read with one 64-bit load.


cdef inline uint32_t read_bits(const uint8_t* data, uint64_t start, size_t width) noexcept nogil:
    cdef uint64_t word
    memcpy(&word, data + start // 8, sizeof(word))
    return (word >> start % 8) & ((<uint64_t>1 << width) - 1)


cdef inline void write_bits(uint8_t* data, uint64_t start, uint32_t value) noexcept nogil:
    """The bits must be zero beforehand."""
    cdef uint64_t word
    memcpy(&word, data + start // 8, sizeof(word))
    word |= <uint64_t>value << start % 8
    memcpy(data + start // 8, &word, sizeof(word))


cdef inline uint64_t running_ones(uint64_t word) noexcept nogil:
    """In each byte, how many ones the word has up to the end of that byte."""
    word -= (word >> 1) & 0x55 * EACH_BYTE
    word = (word & 0x33 * EACH_BYTE) + ((word >> 2) & 0x33 * EACH_BYTE)
    return ((word + (word >> 4)) & 0x0F * EACH_BYTE) * EACH_BYTE


cdef inline size_t bytes_at_most(uint64_t totals, size_t limit) noexcept nogil:
    """How many of the eight bytes, all under 128, are no more than `limit`."""
    return ((((limit | 0x80) * EACH_BYTE - totals) >> 7) & EACH_BYTE) * EACH_BYTE >> 56


cdef inline size_t select_one(uint64_t word, size_t rank) noexcept nogil:
    """Where the one with `rank` ones below it is, found without a branch (Vigna, 2008)."""
    cdef uint64_t totals = running_ones(word)
    cdef size_t shift = 8 * (bytes_at_most(totals, rank) % 8)
    rank -= (totals << 8 >> shift) & 0xFF
    # Spreads the byte's bits one to a byte, and does the same again.
    word = ((word >> shift) & 0xFF) * EACH_BYTE & <uint64_t>0x8040201008040201ULL
    word = ((word + 0x7F * EACH_BYTE) >> 7) & EACH_BYTE
    return shift + bytes_at_most(word * EACH_BYTE, rank)
