"""The layout of a probing table: buckets of one cache line, each with a few slots.

A bucket holds its slots' tags, then their probabilities, and then their backoffs and rest costs if
the table has them. A tag is the low bits of a key, two flags and the extends bits. A key lies in
the first bucket from its home on that had room, at most `reach` further. In each full bucket on its
way it flagged one tag, so most failing lookups end at home.

The keys whose homes are within reach differ in their low bits, so a tag that matches is the
n-gram's. A vocabulary of millions can make that untrue; then the table is *wide*, and a last column
holds more bits of each key. Unigrams go by number, in buckets of one slot.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ..core cimport scale

cdef extern from *:
    """
    #ifdef __SSE2__
    #include <emmintrin.h>
    static inline unsigned lms_match_eight(const uint32_t* cells, uint32_t mask, uint32_t wanted) {
        const auto four = [&](const uint32_t* some) {
            const __m128i kept = _mm_loadu_si128((const __m128i*)some) & _mm_set1_epi32(mask);
            return _mm_movemask_ps(_mm_castsi128_ps(_mm_cmpeq_epi32(kept, _mm_set1_epi32(wanted))));
        };
        return four(cells) | four(cells + 4) << 4;
    }
    #else
    static inline unsigned lms_match_eight(const uint32_t* cells, uint32_t mask, uint32_t wanted) {
        static const uint32_t bits[8] = {1, 2, 4, 8, 16, 32, 64, 128};
        uint32_t found = 0;
        for (int i = 0; i < 8; ++i) found |= bits[i] & -(uint32_t)((cells[i] & mask) == wanted);
        return found;
    }
    #endif
    """
    # A bit for each of eight cells, set if the cell's bits under the mask are those wanted.
    unsigned match_eight "lms_match_eight"(
        const uint32_t* cells, uint32_t mask, uint32_t wanted
    ) noexcept nogil

cdef enum:
    BUCKET_CELLS = 16
    EXTENDS_MASK = 3
    IN_USE = 4
    PASSED = 8
    TAG_SHIFT = 4
    TAG_KEY_BITS = 28

cdef struct Buckets:
    uint32_t* cells
    size_t count
    size_t homes  # Buckets that can be a key's home. `reach` more follow.
    size_t reach
    size_t slots
    # Where these columns start in a bucket. The probabilities stand in for absent rest costs.
    size_t backoffs, rests, high_keys
    uint32_t backoff_mask  # Clears what is read for an absent backoff.
    KeySpace keys


cdef inline size_t home_bucket(const Buckets* table, uint64_t key) noexcept nogil:
    return scale(key << (64 - table.keys.bits), table.homes)


cdef inline uint32_t tag_of(uint64_t key) noexcept nogil:
    return key << TAG_SHIFT | IN_USE


cdef inline size_t flagged_slot(const Buckets* table, uint64_t key) noexcept nogil:
    return <uint8_t>key * table.slots >> 8


cdef inline float float_at(const uint32_t* cell) noexcept nogil:
    cdef float value
    memcpy(&value, cell, sizeof(value))
    return value


cdef inline void read_slot(const Buckets* table, const uint32_t* tag, Entry* entry) noexcept nogil:
    cdef uint32_t backoff = tag[table.backoffs] & table.backoff_mask
    entry.extends = tag[0] & EXTENDS_MASK
    entry.prob = float_at(tag + table.slots)
    entry.backoff = float_at(&backoff)
    entry.rest = float_at(tag + table.rests)
