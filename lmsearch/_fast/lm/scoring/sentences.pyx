"""Scores batches of sentences."""

cimport cython
from libc.stdint cimport int64_t
from libcpp.vector cimport vector

from ..core cimport Text, Word, address, prefetch, take_token, text_of

import numpy as np

cdef enum:
    WORDS_PER_FLUSH = 8192
    SENTENCES_AHEAD = 4

cdef struct Total:
    double score
    int64_t words  # Scored words, the end marker included.
    int64_t unknown

cdef object TOTAL = np.dtype([("score", "f8"), ("words", "i8"), ("unknown", "i8")])


@cython.final
cdef class SentenceScorer:
    """Scratch space for one thread."""

    cdef Store store
    cdef StreamScorer scorer
    cdef bint bos, eos
    cdef vector[Word] words  # Each sentence follows a BOUNDARY.
    cdef vector[WordScore] scores
    cdef Text[WORDS_PER_LOOKUP] unnumbered
    cdef size_t[WORDS_PER_LOOKUP] places  # Of those, in `words`.
    cdef size_t waiting

    def __cinit__(self, Store store not None, bint bos, bint eos):
        check_mapped(store.file)
        self.store = store
        self.scorer = StreamScorer(store)
        self.bos = bos
        self.eos = eos

    def score(self, str sentence not None):
        cdef Total total
        self.append(text_of(sentence))
        self.flush(&total)
        return total.score

    def totals(self, tuple sentences not None):
        """A `TOTAL` for each string. The GIL is released."""
        cdef vector[Text] texts
        for sentence in sentences:
            texts.push_back(text_of(sentence))
        totals = np.zeros(texts.size(), TOTAL)
        cdef Total* next_total = <Total*>address(totals.view(np.uint8), "uint8", totals.nbytes)
        cdef size_t index
        with nogil:
            for index in range(texts.size()):
                prefetch(texts[min(index + SENTENCES_AHEAD, texts.size() - 1)].start)
                prefetch(texts[min(index + SENTENCES_AHEAD, texts.size() - 1)].end)
                self.append(texts[index])
                if self.words.size() >= WORDS_PER_FLUSH or index + 1 == texts.size():
                    next_total += self.flush(next_total)
        return totals

    cdef int append(self, Text sentence) except -1 nogil:
        cdef Text token
        self.words.push_back(BOUNDARY)
        if self.bos:
            self.words.push_back(SENTENCE_START)
        while take_token(&sentence, &token):
            self.unnumbered[self.waiting] = token
            self.places[self.waiting] = self.words.size()
            self.words.push_back(UNKNOWN)
            self.waiting += 1
            if self.waiting == WORDS_PER_LOOKUP:
                self.number_words()
        if self.eos:
            self.words.push_back(SENTENCE_END)
        return 0

    cdef int number_words(self) except -1 nogil:
        cdef Word[WORDS_PER_LOOKUP] numbers
        cdef size_t count = self.waiting
        cdef size_t index
        self.waiting = 0
        self.store.number_many(self.unnumbered, count, numbers)
        for index in range(count):
            self.words[self.places[index]] = numbers[index]
        return 0

    cdef Py_ssize_t flush(self, Total* totals) except -1 nogil:
        """Totals the waiting sentences, and returns how many there were."""
        cdef size_t count = 0
        cdef size_t position = 0
        self.number_words()
        self.scores.resize(self.words.size())
        self.scorer.score(self.words.data(), self.words.size(), self.scores.data())
        self.words.push_back(BOUNDARY)
        while position + 1 < self.words.size():
            position = self.add_up(position + 1 + self.bos, &totals[count])
            count += 1
        self.words.clear()
        check_mapped(self.store.file)
        return count

    cdef size_t add_up(self, size_t position, Total* out) noexcept nogil:
        """Totals the words from `position` to the next BOUNDARY, and returns where that is."""
        cdef Total total = Total(self.store.start_score if self.bos else 0, 0, 0)
        while self.words[position] != BOUNDARY:
            total.score += <double>self.scores[position].prob + self.scores[position].backoff
            total.words += 1
            total.unknown += self.words[position] == UNKNOWN
            position += 1
        out[0] = total
        return position
