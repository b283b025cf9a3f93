"""Writes the entries in the sections of an ARPA file."""

from libc.stdint cimport uint8_t
from libc.string cimport memcpy

from ..core cimport Text, Word, WordView, address, size_of, spelling_of

import numpy as np

cdef extern from *:
    """
    #include <charconv>
    static inline char* lms_put_float(char* out, float value) {
        return std::to_chars(out, out + 16, value).ptr;
    }
    """
    # Writes the shortest text that reads back as the same number, and returns where it ends.
    char* put_float "lms_put_float"(char* out, float value) noexcept nogil

cdef enum:
    FLOAT_BYTES = 16


def format_entries(Vocabulary vocabulary not None, words, probs, backoffs):
    """The lines for a matrix of words, as an array of bytes. `backoffs` can be None."""
    cdef size_t count = len(words)
    cdef size_t length = words.shape[1]
    cdef const Word* word_at = <const Word*>address(words, "uint32", count * length)
    cdef const float* prob_at = <const float*>address(probs, "float32", count)
    cdef const float* backoff_at = NULL
    cdef size_t entry, room
    if backoffs is not None:
        backoff_at = <const float*>address(backoffs, "float32", count)
    if words.max(initial=0) >= vocabulary.view.count:
        raise ValueError("a word is not in the vocabulary")
    with nogil:
        room = room_for_words(&vocabulary.view, word_at, count * length)
    text = np.empty(room + 2 * count * (FLOAT_BYTES + 1), np.uint8)
    cdef char* start = <char*><uint8_t*>address(text, "uint8", 0)
    cdef char* out = start
    with nogil:
        for entry in range(count):
            out = put_float(out, prob_at[entry])
            out = put_words(out, &vocabulary.view, word_at + entry * length, length)
            if backoff_at:
                out = put_float(put_byte(out, c"\t"), backoff_at[entry])
            out = put_byte(out, c"\n")
    return text[:out - start]


cdef size_t room_for_words(const WordView* view, const Word* words, size_t count) noexcept nogil:
    cdef size_t room = count
    cdef size_t i
    for i in range(count):
        room += size_of(spelling_of(view, words[i]))
    return room


cdef inline char* put_words(
    char* out, const WordView* view, const Word* words, size_t count
) noexcept nogil:
    cdef Text word
    cdef size_t i
    for i in range(count):
        out = put_byte(out, c" " if i else c"\t")
        word = spelling_of(view, words[i])
        memcpy(out, word.start, size_of(word))
        out += size_of(word)
    return out


cdef inline char* put_byte(char* out, char byte) noexcept nogil:
    out[0] = byte
    return out + 1
