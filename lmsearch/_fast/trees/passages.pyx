"""Sentences as numbers, with no Python object for each word."""

cimport cython
from libc.stdint cimport int64_t
from libcpp.vector cimport vector

from ..core cimport (
    Index,
    PairMap,
    Text,
    Word,
    Words,
    address,
    append,
    as_index,
    copy_into,
    str_of,
    take_token,
    text_of,
)

import numpy as np


@cython.final
cdef class Passage:
    """A form is a distinct spelling. No sentence is read beyond `most_words`."""

    cdef Words forms
    cdef vector[Word] words  # Of all the sentences, end to end.
    cdef vector[int64_t] starts
    cdef readonly object lengths

    def __cinit__(self, tuple sentences not None, size_t most_words):
        cdef vector[Text] texts
        cdef Text rest, token
        cdef size_t last
        for sentence in sentences:
            texts.push_back(text_of(sentence))
        with nogil:
            self.starts.push_back(0)
            for rest in texts:
                last = self.words.size() + most_words
                while self.words.size() < last and take_token(&rest, &token):
                    append(self.words, self.forms.add(token))
                self.starts.push_back(as_index(self.words.size()))
        self.lengths = np.diff(copy_into(np.empty(len(sentences) + 1, np.int64), &self.starts[0]))

    def spellings(self):
        """Of the forms, by number."""
        return [str_of(self.forms.spelling(form)) for form in range(self.forms.size())]

    def matrix(self, chosen):
        """The chosen sentences' forms, and [sentence, word] of places among those, or of -1."""
        cdef size_t count = len(chosen)
        cdef size_t width = self.lengths[chosen].max()
        cdef const int64_t* sentences = self.checked(chosen)
        places = np.full((count, width), -1, np.int64)
        cdef int64_t* place_at = <int64_t*>address(places, "int64", count * width)
        cdef vector[int64_t] forms
        cdef PairMap numbers
        cdef size_t row, position
        cdef Index place
        cdef Word form
        with nogil:
            numbers.reset(min(count * width // 2, self.forms.size()))
            for row in range(count):
                for position in range(self.length(sentences[row])):
                    form = self.words[self.starts[sentences[row]] + position]
                    place = numbers.setdefault(0, form, forms.size())
                    place_at[row * width + position] = place
                    if place == forms.size():
                        forms.push_back(form)
        return copy_into(np.empty(forms.size(), np.int64), forms.data()), places

    cdef const int64_t* checked(self, chosen) except NULL:
        if not 0 <= chosen.min() <= chosen.max() < self.starts.size() - 1:
            raise IndexError("no sentence has this number")
        return <const int64_t*>address(chosen, "int64", len(chosen))

    cdef inline size_t length(self, size_t sentence) noexcept nogil:
        return self.starts[sentence + 1] - self.starts[sentence]

    cdef inline Text word(self, size_t sentence, size_t position) noexcept nogil:
        return self.forms.spelling(self.words[self.starts[sentence] + position])
