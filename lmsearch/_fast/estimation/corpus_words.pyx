"""Numbers the words of a training text, in order of first appearance."""

from libcpp.vector cimport vector

from ..core cimport Text, Word, Words, as_index, copy_into, equals, take_token, text_of
from ..lm cimport MAX_WORDS, SENTENCE_END, SENTENCE_START, UNKNOWN, add_special_words, freeze

import numpy as np


cdef class CorpusWords:
    cdef Words words
    cdef vector[Word] tokens
    cdef bint skip_markers

    def __cinit__(self, bint skip_markers):
        self.skip_markers = skip_markers
        add_special_words(&self.words)

    def number(self, tuple sentences not None):
        """The sentences' tokens, markers added, and how many came before one that held a marker."""
        cdef vector[Text] texts
        cdef size_t done = 0
        for sentence in sentences:
            texts.push_back(text_of(sentence))
        self.tokens.clear()
        with nogil:
            while done < texts.size() and self.append(texts[done]):
                done += 1
        return copy_into(np.empty(self.tokens.size(), np.uint32), self.tokens.data()), done

    def vocabulary(self):
        return freeze(&self.words)

    cdef bint append(self, Text sentence) except -1 nogil:
        cdef Text token
        cdef Word word
        self.tokens.push_back(SENTENCE_START)
        while take_token(&sentence, &token):
            # Readers of ARPA files take <UNK> for <unk>.
            word = UNKNOWN if equals(token, "<UNK>") else as_index(self.words.add(token), MAX_WORDS)
            if word != SENTENCE_START and word != SENTENCE_END:
                self.tokens.push_back(word)
            elif not self.skip_markers:
                return False
        self.tokens.push_back(SENTENCE_END)
        return True
