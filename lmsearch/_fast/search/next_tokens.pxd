from libcpp.vector cimport vector

from ..core cimport NONE, Index, PairMap, Word

cdef enum:
    SILENT = 0  # The number of what an empty edge spells.

# What follows when a token is put after the prefix in hand.
cdef struct NextToken:
    double score  # Weighted.
    Index context  # The right state after it.
    Index serial  # Of the prefix that the two above are for.
    Word word


cdef class NextTokens:
    cdef Space space
    cdef double weight
    cdef vector[NextToken] by_number
    cdef PairMap numbers  # By word.
    cdef Index context  # Of the prefix in hand, or NONE before the first token of the sentence.
    cdef Index serial

    cdef Py_ssize_t number(self, Word word) except -1 nogil
    cdef void move_to(self, Index context) noexcept nogil
    cdef int look_up(self, NextToken* token) except -1 nogil
    cdef double closing_score(self) except? -1 nogil


cdef inline const NextToken* next_token(NextTokens tokens, Index number) except NULL nogil:
    cdef NextToken* token = &tokens.by_number[number]
    if token.serial != tokens.serial:
        tokens.look_up(token)
    return token
