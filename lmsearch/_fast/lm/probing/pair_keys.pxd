"""Turns an n-gram's suffix and first word into a key that looks random, and back.

Keys have no more bits than the pairs need, and no two pairs share one. So a table that places a key
by its high bits need only store the low ones, and is still exact. Stored models depend on this
scramble, so it cannot change.
"""

from libc.stdint cimport uint64_t

cdef struct KeySpace:
    uint64_t suffixes  # How many handles the level below has.
    uint64_t words
    size_t bits
    uint64_t mask
    uint64_t factor  # Odd, so that multiplying by it permutes the keys.
    uint64_t inverse


cdef inline uint64_t scramble(
    const KeySpace* space, uint64_t number, uint64_t factor
) noexcept nogil:
    """Its inverse is itself with the inverse factor. One product would let some pairs cluster."""
    number = number * factor & space.mask
    return (number ^ number >> (space.bits + 1) // 2) * factor & space.mask


cdef inline uint64_t key_for(const KeySpace* space, Query query) noexcept nogil:
    return scramble(space, query.first * space.suffixes + query.suffix, space.factor)


cdef inline Query query_for(const KeySpace* space, uint64_t key) noexcept nogil:
    cdef uint64_t pair = scramble(space, key & space.mask, space.inverse)
    return Query(pair % space.suffixes, pair // space.suffixes)
