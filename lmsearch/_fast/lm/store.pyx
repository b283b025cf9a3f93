"""The one question that scoring asks of a model: is this n-gram stored, and with what?"""

from ..core cimport NONE, address, text_of

import numpy as np

cdef object ENTRY = np.dtype(
    [("handle", "u4"), ("prob", "f4"), ("backoff", "f4"), ("rest", "f4"), ("extends", "u1")],
    align=True,
)


cdef class Store:
    """N-grams, each found from its suffix and its first word.

    A store holds every word as a unigram, and both the prefix and the suffix of every longer
    n-gram.
    """

    cdef Py_ssize_t number(self, Text word) except -1 nogil:
        return find_word(&self.vocabulary.view, word)

    cdef int number_many(self, const Text* texts, size_t count, Word* words) except -1 nogil:
        cdef size_t size, done = 0
        if self.vocabulary is None:
            for done in range(count):
                words[done] = self.number(texts[done])
            return 0
        while done < count:
            size = min(count - done, <size_t>WORDS_PER_LOOKUP)
            find_words(&self.vocabulary.view, texts + done, size, words + done)
            done += size
        for done in range(count):
            words[done] = plain_or_unknown(words[done])
        return 0

    cdef str spelling(self, Word word):
        return self.vocabulary[word]

    cpdef size_t word_count(self) noexcept:
        return self.vocabulary.view.count

    cdef int find(self, int length, Query query, Entry* entry) except -1 nogil:
        with gil:
            raise NotImplementedError

    cdef int find_many(
        self, int length, size_t count, const Query* queries, Entry* entries
    ) except -1 nogil:
        cdef size_t index
        for index in range(count):
            self.find(length, queries[index], &entries[index])
        return 0

    def word_number(self, word not None):
        """The number of a word of running text, as a string or bytes: 0 if it is unknown."""
        check_mapped(self.file)
        number = self.number(text_in(word) if isinstance(word, bytes) else text_of(word))
        check_mapped(self.file)
        return number

    def check_file(self):
        check_mapped(self.file)

    def lookup(self, int length, suffixes, firsts):
        """An `ENTRY` for each suffix handle and first word, all zero but its handle if absent.

        The handles must be this store's own, or NONE.
        """
        entries = np.zeros(len(firsts), ENTRY)
        entries["handle"] = NONE
        if not 1 <= length <= self.order:
            return entries
        asked = np.flatnonzero((suffixes != NONE) & (firsts < self.word_count()))
        queries = np.stack([suffixes[asked], firsts[asked]], axis=1)
        answers = np.zeros(len(asked), ENTRY)
        self.find_many(
            length,
            len(asked),
            <const Query*>address(queries, "uint32", queries.size),
            <Entry*>address(answers.view(np.uint8), "uint8", len(asked) * sizeof(Entry)),
        )
        check_mapped(self.file)
        found = answers["handle"] != NONE
        entries[asked[found]] = answers[found]
        return entries
