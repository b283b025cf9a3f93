"""Scores what follows a context, which is a tuple of word numbers: one word, or every word."""

from libc.math cimport INFINITY

from ..core cimport NONE, Word, address

import numpy as np

cdef enum:
    WORDS_PER_BATCH = 512

# The stored n-grams that end some words. Both arrays go by length, from 1.
cdef struct Endings:
    int longest
    Word[MAX_ORDER + 1] firsts
    Entry[MAX_ORDER + 1] entries


def score_next(Store store not None, tuple context not None, word):
    """The matched n-gram's probability and length, the backoffs charged, and the next context."""
    cdef Endings before, after
    cdef tuple words = context + (word,)
    check_mapped(store.file)
    find_endings(store, context, store.order - 1, &before)
    find_endings(store, words, store.order, &after)
    cdef int length
    backoffs = []
    for length in range(before.longest, after.longest - 1, -1):
        backoffs.append(before.entries[length].backoff)
    length = min(after.longest, store.order - 1)
    while length and not after.entries[length].extends & EXTENDS_RIGHT:
        length -= 1
    prob = after.entries[after.longest].prob
    return prob, after.longest, tuple(backoffs), words[len(words) - length:]


def score_all_next(Store store not None, tuple context not None):
    """The score of each word of the vocabulary."""
    cdef size_t count = len(store.vocabulary)
    scores = np.empty(count, np.float64)
    cdef double* out = <double*>address(scores, "float64", count)
    cdef Endings before
    cdef size_t first = 0
    check_mapped(store.file)
    find_endings(store, context, store.order - 1, &before)
    with nogil:
        while first < count:
            score_some_next(store, &before, first, min(count - first, <size_t>WORDS_PER_BATCH), out)
            first += WORDS_PER_BATCH
    check_mapped(store.file)
    out[SENTENCE_START] = -INFINITY
    return scores


cdef int find_endings(Store store, tuple words, int most, Endings* endings) except -1:
    cdef Query query = Query(0, 0)
    cdef int length
    endings.longest = 0
    for length in range(1, min(len(words), most) + 1):
        query.first = words[-length]
        if query.first >= store.word_count():
            raise IndexError("no word has this number")
        store.find(length, query, &endings.entries[length])
        query.suffix = endings.entries[length].handle
        if query.suffix == NONE:
            break
        endings.firsts[length] = query.first
        endings.longest = length
    return check_mapped(store.file)


cdef int score_some_next(
    Store store, const Endings* before, Word first, size_t count, double* scores
) except -1 nogil:
    """Lengthens the words' n-grams together, dropping each word once its match has ended."""
    cdef Word[WORDS_PER_BATCH] words
    cdef Query[WORDS_PER_BATCH] queries
    cdef Entry[WORDS_PER_BATCH] entries
    cdef double backoffs
    cdef size_t i, asked
    cdef int length
    for i in range(count):
        words[i] = queries[i].first = first + i
    for length in range(1, before.longest + 2):
        store.find_many(length, count, queries, entries)
        backoffs = backoffs_from(before, length)
        asked, count = count, 0
        for i in range(asked):
            if entries[i].handle != NONE:
                scores[words[i]] = entries[i].prob + backoffs
                words[count] = words[i]
                queries[count] = Query(entries[i].handle, before.firsts[length])
                count += entries[i].extends & EXTENDS_LEFT
    return 0


cdef inline double backoffs_from(const Endings* context, int shortest) noexcept nogil:
    cdef double total = 0
    cdef int length
    for length in range(shortest, context.longest + 1):
        total += context.entries[length].backoff
    return total
