"""The inner loops of normalising and interpolating."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from ..core cimport Word, address

import numpy as np

cdef enum:
    DISCOUNT_CLASSES = 4  # For counts of 0, 1, 2, and 3 or more.

cdef struct Smoothing:
    double[DISCOUNT_CLASSES] discounts
    double bonus  # What each distinct successor adds to the mass for backing off.

# The n-grams of consecutive contexts.
cdef struct Successors:
    const uint64_t* counts
    const uint8_t* kept
    const float* lower  # The probability of each one's suffix.
    float* probs


def interpolate(sizes, counts, kept, lower, discounts, double bonus):
    """Each n-gram's probability, and each context's backoff weight. `sizes` cuts the n-grams up."""
    cdef size_t context_count = len(sizes)
    cdef size_t total = sizes.sum()
    probs, backoffs = np.empty(total, np.float32), np.empty(context_count, np.float32)
    cdef const uint32_t* size_of = <const uint32_t*>address(sizes, "uint32", context_count)
    cdef float* backoff_of = <float*>address(backoffs, "float32", context_count)
    cdef Successors ngrams = Successors(
        <const uint64_t*>address(counts, "uint64", total),
        <const uint8_t*>address(kept, "bool", total),
        <const float*>address(lower, "float32", total),
        <float*>address(probs, "float32", total),
    )
    cdef Smoothing smoothing
    cdef size_t context
    cdef size_t begin = 0
    smoothing.discounts = [0, *discounts]
    smoothing.bonus = bonus
    with nogil:
        for context in range(context_count):
            backoff_of[context] = smooth(&smoothing, &ngrams, begin, begin + size_of[context])
            begin += size_of[context]
    return probs, backoffs


cdef inline double smooth(
    const Smoothing* smoothing, const Successors* ngrams, size_t begin, size_t end
) noexcept nogil:
    # Integer sums, so that the order of the words changes no bit of the result.
    cdef uint64_t[DISCOUNT_CLASSES] kept = [0, 0, 0, 0]
    cdef uint64_t total = 0, dropped = 0, distinct = 0
    cdef size_t i
    for i in range(begin, end):
        total += ngrams.counts[i]
        distinct += ngrams.counts[i] != 0
        dropped += 0 if ngrams.kept[i] else ngrams.counts[i]
        kept[class_of(ngrams.counts[i])] += ngrams.kept[i]
    if total == 0:
        return 1
    cdef double scale = 1 / (total + smoothing.bonus * distinct)
    cdef double spare = dropped + smoothing.bonus * distinct
    for i in range(1, DISCOUNT_CLASSES):
        spare += smoothing.discounts[i] * kept[i]
    for i in range(begin, end):
        ngrams.probs[i] = scale * (
            ngrams.counts[i]
            - smoothing.discounts[class_of(ngrams.counts[i])]
            + spare * ngrams.lower[i]
        )
    return 1 if dropped == total else scale * spare


cdef inline size_t class_of(uint64_t count) noexcept nogil:
    return min(count, <uint64_t>DISCOUNT_CLASSES - 1)


def take_places(words, next_places):
    """Gives each word in turn the next place that `next_places` holds for it."""
    cdef size_t count = len(words)
    places = np.empty(count, np.int64)
    cdef const Word* word_at = <const Word*>address(words, "uint32", count)
    cdef uint64_t* next_of = <uint64_t*>address(next_places, "int64", words.max(initial=0) + 1)
    cdef uint64_t* place_at = <uint64_t*>address(places, "int64", count)
    cdef size_t i
    with nogil:
        for i in range(count):
            place_at[i] = next_of[word_at[i]]
            next_of[word_at[i]] += 1
    return places
