"""Puts n-grams into a probing table, and gets their keys back out."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from ..core cimport PREFETCH_DISTANCE, Index, Word, address, prefetch

import numpy as np

cdef enum:
    ROUNDING_MARGIN = 1 << 12  # More than a double is off by, for a number the size of a key.


def bucket_slots(table):
    return view_columns(table, 0).slots


def safe_reach(table, suffix_count, word_count):
    """How far from their homes keys can lie, and still be told apart by what is stored of them."""
    stored_bits = TAG_KEY_BITS + 32 * table.is_wide
    keys_per_home = (1 << <object>key_space(suffix_count, word_count).bits) // table.homes + 1
    return ((1 << stored_bits) - 2 * ROUNDING_MARGIN) // keys_per_home - 1


cdef inline uint64_t whole_key(const Buckets* table, size_t bucket, size_t slot) noexcept nogil:
    """It is the greatest with the stored low bits whose home is not past this bucket."""
    cdef const uint32_t* tag = table.cells + bucket * BUCKET_CELLS + slot
    cdef uint64_t low = tag[0] >> TAG_SHIFT
    cdef uint64_t modulus = <uint64_t>1 << TAG_KEY_BITS
    cdef double share = min(bucket + 1, table.homes) / <double>table.homes
    cdef uint64_t limit = <uint64_t>(share * table.keys.mask) + ROUNDING_MARGIN
    if table.high_keys:
        low |= <uint64_t>tag[table.high_keys] << TAG_KEY_BITS
        modulus <<= 32
    return limit - (limit - low) % modulus


def insert_ngrams(source, suffix_count, word_count, suffixes, firsts, extends, columns):
    """Returns the n-grams' handles and their greatest distance from home, or None if out of reach.

    The n-grams must be new. `columns` are the float arrays that follow the tags.
    """
    cdef Buckets table = view_buckets(source, suffix_count, word_count)
    cdef size_t count = len(firsts)
    cdef const Index* suffix = <const Index*>address(suffixes, "uint32", count)
    cdef const Word* first = <const Word*>address(firsts, "uint32", count)
    cdef const uint8_t* bits = <const uint8_t*>address(extends, "uint8", count)
    cdef const uint32_t* values[3]
    cdef size_t column, column_count = 1 + bool(source.has_backoff) + bool(source.has_rest)
    for column in range(column_count):
        values[column] = <const uint32_t*>address(columns[column], "float32", count)
    handles = np.empty(count, np.uint32)
    cdef Index* handle = <Index*>address(handles, "uint32", count)
    cdef size_t i, ahead, furthest = 0
    cdef uint64_t key
    cdef uint32_t* tag
    for i in range(count):
        ahead = min(i + PREFETCH_DISTANCE, count - 1)
        key = key_for(&table.keys, Query(suffix[ahead], first[ahead]))
        prefetch(table.cells + home_bucket(&table, key) * BUCKET_CELLS)
        tag = take_slot(&table, key_for(&table.keys, Query(suffix[i], first[i])), &furthest)
        if not tag:
            return None
        tag[0] |= bits[i]
        for column in range(column_count):
            tag[(column + 1) * table.slots] = values[column][i]
        handle[i] = (tag - table.cells) // BUCKET_CELLS * table.slots
        handle[i] += (tag - table.cells) % BUCKET_CELLS
    return handles, furthest


cdef inline uint32_t* take_slot(
    const Buckets* table, uint64_t key, size_t* furthest
) noexcept nogil:
    """Puts a key in the first free slot, and returns its tag; or NULL, if none is within reach."""
    cdef uint32_t* tags = table.cells + home_bucket(table, key) * BUCKET_CELLS
    cdef size_t distance
    cdef unsigned free
    for distance in range(table.reach + 1):
        if not tags[table.slots - 1]:
            free = match_eight(tags, IN_USE, 0)
            tags += trailing_zeros(free)
            tags[table.high_keys] = key >> TAG_KEY_BITS  # If it is not wide, the tag replaces this.
            tags[0] = tag_of(key)
            furthest[0] = max(furthest[0], distance)
            return tags
        tags[flagged_slot(table, key)] |= PASSED
        tags += BUCKET_CELLS
    return NULL
