"""Serves a model written in Python to the compiled scorers."""

from libcpp.vector cimport vector

from ..core cimport NONE, Text, Word, as_index, str_of


cdef class BackendStore(Store):
    """Remembers every answer, so it is made afresh for each search or query.

    `source` has `knows(word)` and `entry(ngram)`. With no vocabulary, words are numbered as they
    are met.
    """

    cdef object source
    cdef list words
    cdef dict numbers
    cdef list ngrams  # By handle, like `entries`.
    cdef vector[Entry] entries
    cdef dict handles  # NONE for an n-gram that the model lacks.

    def __cinit__(self, source, int order, Vocabulary vocabulary):
        self.source = source
        self.order = order
        self.vocabulary = vocabulary
        self.rest = "plain"
        self.words = list(SPECIAL_WORDS)
        self.numbers = dict.fromkeys(SPECIAL_WORDS, UNKNOWN)
        self.ngrams = []
        self.handles = {}

    cdef Py_ssize_t number(self, Text word) except -1 nogil:
        if self.vocabulary is not None:
            return Store.number(self, word)
        with gil:
            return self.meet(str_of(word))

    cdef str spelling(self, Word word):
        return self.words[word] if self.vocabulary is None else self.vocabulary[word]

    cpdef size_t word_count(self) noexcept:
        return len(self.words) if self.vocabulary is None else self.vocabulary.view.count

    cdef int find(self, int length, Query query, Entry* entry) except -1 nogil:
        with gil:
            ngram = (self.spelling(query.first),)
            if length > 1:
                ngram += self.ngrams[query.suffix]
            if ngram not in self.handles:
                self.handles[ngram] = self.ask(ngram)
            handle = self.handles[ngram]
            entry[0] = Entry(NONE, 0, 0, 0, 0) if handle == NONE else self.entries[handle]
        return 0

    cdef Py_ssize_t meet(self, str word) except -1:
        if word not in self.numbers:
            if self.source.knows(word):
                self.words.append(word)
                self.numbers[word] = len(self.words) - 1
            else:
                self.numbers[word] = UNKNOWN
        return self.numbers[word]

    cdef Py_ssize_t ask(self, tuple ngram) except -1:
        answer = self.source.entry(ngram)
        if answer is None:
            return NONE
        prob, backoff, rest, left, right = answer
        cdef Entry entry = Entry(as_index(self.entries.size()), prob, backoff, rest, 0)
        entry.extends = EXTENDS_LEFT * left | EXTENDS_RIGHT * right
        self.entries.push_back(entry)
        self.ngrams.append(ngram)
        return entry.handle
