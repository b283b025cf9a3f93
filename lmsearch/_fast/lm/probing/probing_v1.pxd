"""The layout of a probing table in version 1: rows of 32-bit columns, in the order of their keys.

A row is a 64-bit key, a probability, and then a backoff and a rest cost if the table has them.
The key scrambles the suffix's handle and the first word reversibly, so no two n-grams share one.
A row lies at or after its key's home, with no empty row between; the last row is empty.
"""

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy

from ..core cimport GOLDEN, Index, Word, scale

cdef extern from *:
    const uint64_t EMPTY_KEY "UINT64_MAX"

cdef enum:
    FLAG_BITS = 2  # The low bits of a stored key are `Entry.extends`.
    FLAG_MASK = 3
    PROB_COLUMN = 2

cdef struct ProbingView:
    uint32_t* data
    size_t width  # Columns in a row.
    size_t homes  # Rows that can be a key's home. A few more follow.
    size_t backoff_column  # 0 if there are no backoffs.
    size_t rest_column  # PROB_COLUMN if there are no rest costs.


cdef inline uint64_t key_of(Index suffix, Word first) noexcept nogil:
    # The product is never 0, so the key is never taken for EMPTY_KEY.
    cdef uint64_t pair = (<uint64_t>suffix + 1) << 32 | <uint64_t>first << FLAG_BITS
    return pair * GOLDEN - (1 << FLAG_BITS)


cdef inline uint32_t* home_of(const ProbingView* table, uint64_t key) noexcept nogil:
    return table.data + table.width * scale(key, table.homes)


cdef inline uint64_t key_at(const uint32_t* row) noexcept nogil:
    cdef uint64_t key
    memcpy(&key, row, sizeof(key))
    return key
