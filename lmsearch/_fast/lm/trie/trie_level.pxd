"""A level of a sorted trie, as KenLM and version 1 of `.lms` have: a row of bits per n-gram.

The rows are sorted by suffix and then by key, which stands for the first word and starts the row.
In version 1 there follow the extends bits, a probability, a backoff and a rest cost; any can have
no bits. Its keys are scrambled, so that they spread evenly, as interpolation search needs.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t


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


cdef inline uint32_t key_in(const TrieLevel* level, size_t row) noexcept nogil:
    return read_bits(level.rows, row * level.row_bits, level.key_bits)


cdef inline float value_in(const TrieLevel* level, size_t row, const Field* field) noexcept nogil:
    return value_at(level.rows, row * level.row_bits, field)


cdef inline float value_at(const uint8_t* rows, uint64_t start, const Field* field) noexcept nogil:
    cdef uint32_t code = read_bits(rows, start + field.offset, field.width)
    return field.palette[code] if field.palette else float_at(&code)
