"""One level of the trie: a row of bits for each n-gram, placed by its key.

Words are ranked by how many n-grams they start, and a level has a *part* for each range of ranks.
The common words' parts have few possible pairs, and so short keys. A key's high bits choose a
*group* of a row or so, and a row is the extends bits, a probability, a backoff, a rest cost,
and the key's low bits; any can have no bits. The unigrams are one part, with a row for each word.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from ..core cimport Range, Word

cpdef enum:
    MOST_PARTS = 8
    MOST_LOW_KEY_BITS = 30

cdef struct Part:
    KeySpace keys
    Word first_rank
    Range rows
    size_t first_group
    size_t low_bits
    uint64_t row_bits
    uint64_t origin  # Where row 0 would start if all rows were as wide as these. It can wrap.

cdef struct PartedLevel:
    uint8_t* rows
    size_t extends_bits
    Field prob, backoff, rest
    size_t key_offset
    Pointers starts  # Where each group starts.
    size_t group_count, part_count
    Word[MOST_PARTS] end_ranks  # NONE for parts that are not there.
    Part[MOST_PARTS] parts

# Where an n-gram belongs.
cdef struct Place:
    const Part* part
    size_t group
    uint32_t low_key


cdef inline Place place_of(const PartedLevel* level, Index suffix, Word rank) noexcept nogil:
    cdef uint32_t i, earlier = 0
    for i in range(MOST_PARTS):
        earlier += level.end_ranks[i] <= rank
    cdef const Part* part = level.parts + earlier
    cdef uint64_t key = key_for(&part.keys, Query(suffix, rank - part.first_rank))
    return Place(
        part, part.first_group + (key >> part.low_bits), key & ((1u << part.low_bits) - 1)
    )


cdef inline uint64_t row_start(const Part* part, size_t row) noexcept nogil:
    return part.origin + row * part.row_bits


cdef inline uint32_t low_key_in(
    const PartedLevel* level, const Part* part, size_t row
) noexcept nogil:
    return read_bits(level.rows, row_start(part, row) + level.key_offset, part.low_bits)


cdef inline Range rows_of(const PartedLevel* level, const Part* part, size_t group) noexcept nogil:
    """They lie within the part, whatever the pointers say."""
    cdef Range rows = pointers_at(&level.starts, group)
    rows.end = min(rows.end, part.rows.end)
    return Range(min(max(rows.begin, part.rows.begin), rows.end), rows.end)
