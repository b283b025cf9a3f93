"""Text as word numbers: sentences end to end, each closed by the number of `</s>`."""

from libcpp.vector cimport vector

from ..core cimport Text, Word, address, copy_into, take_token, text_of

import numpy as np

cdef enum:
    IDS_PER_FLUSH = 4096


def encode_sentences(Store store not None, sentences):
    cdef vector[Word] words
    cdef Text rest, token
    check_mapped(store.file)
    for sentence in sentences:
        rest = text_of(sentence)
        while take_token(&rest, &token):
            words.push_back(<Word>store.number(token))
        words.push_back(SENTENCE_END)
        check_mapped(store.file)
    return copy_into(np.empty(words.size(), np.uint32), words.data())


def score_ids(Store store not None, ids):
    """Each word's score. The array must be the caller's own: it is read without the GIL."""
    cdef size_t count = len(ids)
    cdef const Word* words = <const Word*>address(ids, "uint32", count)
    if ids.max(initial=0) >= store.word_count():
        raise IndexError("no word has this number")
    scores = np.empty(count, np.float32)
    cdef float* out = <float*>address(scores, "float32", count)
    cdef IdScorer scorer = IdScorer(store)
    cdef size_t begin = 0
    cdef size_t end
    with nogil:
        check_mapped(store.file)
        while begin < count:
            end = min(begin + IDS_PER_FLUSH, count)
            while end < count and words[end - 1] != SENTENCE_END:
                end += 1
            scorer.score(words + begin, end - begin, out + begin)
            check_mapped(store.file)
            begin = end
    return scores


cdef class IdScorer:
    cdef StreamScorer scorer
    cdef vector[Word] stream  # The words, with a BOUNDARY and <s> before each sentence.
    cdef vector[WordScore] scores

    def __cinit__(self, Store store):
        self.scorer = StreamScorer(store)

    cdef int score(self, const Word* words, size_t count, float* out) except -1 nogil:
        cdef size_t size = 1
        cdef size_t i
        self.stream.resize(3 * count + 1)
        self.scores.resize(3 * count + 1)
        cdef Word* stream = self.stream.data()
        stream[0] = SENTENCE_START
        for i in range(count):  # Writing the start of a sentence every time saves a branch.
            stream[size], stream[size + 1], stream[size + 2] = words[i], BOUNDARY, SENTENCE_START
            size += 1 + 2 * (words[i] == SENTENCE_END)
        self.scorer.score(stream, size, self.scores.data())
        cdef const WordScore* score = self.scores.data() + 1
        for i in range(count):
            out[i] = score.prob + score.backoff
            score += 1 + 2 * (words[i] == SENTENCE_END)
        return 0
