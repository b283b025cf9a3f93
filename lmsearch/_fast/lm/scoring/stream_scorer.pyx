"""Scores running text a window at a time and an order at a time.

All the lookups of one order are known before any is made, so their cache misses overlap, and the
extends bits of the order below rule out most lookups that would fail.
"""

cimport cython
from libc.string cimport memcpy

from ..core cimport NONE

cdef enum:
    WINDOW = 1024  # Words. The scratch arrays of a window fit the fastest caches.


@cython.final
cdef class StreamScorer:
    """Scratch space for one thread."""

    def __cinit__(self, Store store not None, bint with_rests=False):
        self.store = store
        self.with_rests = with_rests

    cdef int score(self, const Word* words, size_t count, WordScore* scores) except -1 nogil:
        """Scores each word, given those before it. What a BOUNDARY gets is undefined."""
        cdef size_t done = 0
        cdef size_t context, fresh
        while done < count:
            self.interrupts.check()
            context = min(done, <size_t>self.store.order - 1)
            fresh = min(count - done, <size_t>WINDOW)
            self.score_window(words + done - context, context + fresh)
            memcpy(scores + done, &self.window[context], fresh * sizeof(WordScore))
            done += fresh
        return 0

    cdef int score_window(self, const Word* words, size_t count) except -1 nogil:
        cdef size_t asked = 0
        cdef size_t position
        cdef int length
        if self.window.size() <= count:
            self.positions.resize(count)
            self.queries.resize(count)
            self.entries.resize(count)
            self.window.resize(count + 1)
        for position in range(count):
            self.positions[asked] = position
            self.queries[asked] = Query(0, words[position])
            asked += words[position] != BOUNDARY
        for length in range(1, self.store.order + 1):
            self.store.find_many(length, asked, self.queries.data(), self.entries.data())
            if self.with_rests:
                self.use_rests(words, length, asked)
            self.record(length, asked)
            asked = self.lengthen(words, length, asked)
            if asked == 0:
                break
        return 0

    cdef void use_rests(self, const Word* words, int length, size_t count) noexcept nogil:
        cdef Entry* entries = self.entries.data()
        cdef const Index* positions = self.positions.data()
        cdef size_t i
        for i in range(count):
            if positions[i] >= length and words[positions[i] - length] == BOUNDARY:
                if entries[i].handle != NONE and entries[i].extends & EXTENDS_LEFT:
                    entries[i].prob = entries[i].rest

    cdef void record(self, int length, size_t count) noexcept nogil:
        """Each n-gram found rescores its last word, and then adds its backoff to the next."""
        cdef const Entry* entries = self.entries.data()
        cdef const Index* positions = self.positions.data()
        cdef WordScore* window = self.window.data()
        cdef WordScore* score
        cdef size_t i
        for i in reversed(range(count)):
            if entries[i].handle != NONE:
                score = window + positions[i]
                score[0] = WordScore(entries[i].prob, 0, length)
                score[1].backoff += entries[i].backoff

    cdef size_t lengthen(self, const Word* words, int length, size_t count) noexcept nogil:
        """Asks for the longer n-grams whose prefix and suffix were both found and both extend."""
        cdef const Entry* entries = self.entries.data()
        cdef Index* positions = self.positions.data()
        cdef Query* queries = self.queries.data()
        cdef size_t asked = 0
        cdef Index previous = positions[0]
        cdef Index position
        cdef size_t i
        for i in range(1, count):
            position = positions[i]
            positions[asked] = position
            queries[asked] = Query(entries[i].handle, words[position - length])
            # `&` rather than `and`: these branches cannot be predicted.
            asked += (
                (previous + 1 == position)
                & (entries[i - 1].handle != NONE)
                & (entries[i].handle != NONE)
                & (entries[i - 1].extends & EXTENDS_RIGHT != 0)
                & (entries[i].extends & EXTENDS_LEFT != 0)
            )
            previous = position
        return asked
