"""One level of the trie: a row of bits per n-gram, sorted by suffix and then by key.

A row is a key, the extends bits, a probability, a backoff and a rest cost; any can have no bits.
The key is the first word, scrambled so that keys spread evenly, as interpolation search needs.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy


cdef struct Field:
    size_t offset
    size_t width
    const float* palette  # What the codes stand for; NULL if they are the floats themselves.

cdef struct TrieLevel:
    const uint8_t* rows
    size_t count
    uint64_t row_bits
    size_t key_bits
    size_t extends_bits
    Field prob, backoff, rest
    Pointers starts  # For each row of the level below, where its extensions start in this one.


cdef TrieLevel view_level(source, size_t suffix_count) except *


cdef inline uint32_t key_in(const TrieLevel* level, size_t row) noexcept nogil:
    return read_bits(level.rows, row * level.row_bits, level.key_bits)


cdef inline float value_in(const TrieLevel* level, size_t row, const Field* field) noexcept nogil:
    cdef uint32_t code = read_bits(level.rows, row * level.row_bits + field.offset, field.width)
    cdef float value
    if field.palette:
        return field.palette[code]
    memcpy(&value, &code, sizeof(value))
    return value
