from libcpp.vector cimport vector

from ..core cimport NONE, Index, PairMap, Word
from ..forest cimport Token

# A token of the forest, and what follows when it is put after the prefix in hand.
cdef struct NextToken:
    double score  # Weighted.
    Index context  # The right state after it.
    Index serial  # Of the prefix that the two above are for.
    Word word
    Token token
    Index table  # Of the outline, which the token is from.


cdef class NextTokens:
    cdef Space space
    cdef double weight
    cdef vector[NextToken] by_number
    cdef PairMap numbers  # By table and token.
    cdef Index context  # Of the prefix in hand, or NONE before the first token of the sentence.
    cdef Index serial

    cdef Py_ssize_t add(self, Index table, const TargetSymbol* symbol) except -1 nogil
    cdef void move_to(self, Index context) noexcept nogil
    cdef int look_up(self, NextToken* token) except -1 nogil
    cdef double closing_score(self) except? -1 nogil


cdef inline Py_ssize_t token_number(
    NextTokens tokens, Index table, const TargetSymbol* symbol
) except -1 nogil:
    cdef Index number = tokens.numbers.get(table, symbol.token)
    return <Py_ssize_t>number if number != NONE else tokens.add(table, symbol)


cdef inline const NextToken* next_token(NextTokens tokens, Index number) except NULL nogil:
    cdef NextToken* token = &tokens.by_number[number]
    if token.serial != tokens.serial:
        tokens.look_up(token)
    return token
