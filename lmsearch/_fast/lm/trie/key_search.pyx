"""Interpolation search for keys among a level's rows, many at once (Heafield, 2011)."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from ..core cimport Index, Range, prefetch

cdef struct KeySearch:
    Range rows  # Those that can still hold the key.
    Range keys  # What their keys can be.
    uint32_t key
    Index guess  # The row to look at next.


cdef void run_searches(const TrieLevel* level, KeySearch* searches, size_t count) noexcept nogil:
    """Afterwards each search either has no rows, or has its key at its guess."""
    cdef uint8_t[STAGED_BATCH] active
    cdef size_t i, which, searching, remaining = 0
    for i in range(count):
        active[remaining] = i
        remaining += aim(level, &searches[i])
    while remaining:
        searching, remaining = remaining, 0
        for i in range(searching):
            which = active[remaining] = active[i]
            remaining += narrow(level, &searches[which])


cdef inline bint aim(const TrieLevel* level, KeySearch* search) noexcept nogil:
    """Guesses where the key would be if keys were evenly spaced. False if no row is left."""
    cdef uint64_t rows = search.rows.end - search.rows.begin
    search.guess = search.rows.begin + rows * (search.key - search.keys.begin) // (
        search.keys.end - search.keys.begin
    )
    prefetch(level.rows + search.guess * level.row_bits // 8)
    return rows != 0


cdef inline bint narrow(const TrieLevel* level, KeySearch* search) noexcept nogil:
    """Looks at the guess. False if that ends the search. It has no branch to mispredict."""
    cdef uint32_t key = key_in(level, search.guess)
    cdef uint32_t too_low = -<uint32_t>(key < search.key)
    cdef uint32_t too_high = -<uint32_t>(key > search.key)
    search.rows.begin += too_low & (search.guess + 1 - search.rows.begin)
    search.keys.begin += too_low & (key + 1 - search.keys.begin)
    search.rows.end -= too_high & (search.rows.end - search.guess)
    search.keys.end -= too_high & (search.keys.end - key)
    return aim(level, search) & (key != search.key)
