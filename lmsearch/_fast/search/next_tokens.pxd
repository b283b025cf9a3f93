from libcpp.vector cimport vector

from ..core cimport NONE, Index, PairMap, Word, append
from ..forest cimport Token
from ..lm cimport BatchMatcher, WordAfter

# A token that the search has met in the forest.
cdef struct MetToken:
    Token token
    Index table  # Of the outline, which the token is from.
    Word word  # The model's number for it, or NONE for a SILENT_TOKEN.
    Index unigram
    Index request  # Its latest, which is stale unless `serial` is that of the prefix in hand.
    Index serial

# What follows when a token is put after a prefix.
cdef struct Answer:
    double score  # Weighted.
    Index context  # The right state after it.


cdef class NextTokens:
    cdef Space space
    cdef BatchMatcher matcher
    cdef double weight
    cdef vector[MetToken] by_number
    cdef PairMap numbers  # By table and token.
    cdef Index context  # Of the prefix in hand, or NONE before the first token of the sentence.
    cdef Index serial
    cdef vector[WordAfter] requests  # Of one step.
    cdef vector[Answer] answers  # By request.

    cdef Py_ssize_t add(self, Index table, const TargetSymbol* symbol) except -1 nogil
    cdef void move_to(self, Index context) noexcept nogil
    cdef int answer_all(self) except -1 nogil
    cdef int answer_alone(self, const WordAfter* request, Answer* answer) except -1 nogil
    cdef double closing_score(self) except? -1 nogil


cdef inline Py_ssize_t token_number(
    NextTokens tokens, Index table, const TargetSymbol* symbol
) except -1 nogil:
    cdef Index number = tokens.numbers.get(table, symbol.token)
    return <Py_ssize_t>number if number != NONE else tokens.add(table, symbol)


cdef inline Py_ssize_t request_token(NextTokens tokens, Index number) except -1 nogil:
    """Where `answer_all` will put the answer for a token after the prefix in hand."""
    cdef MetToken* token = &tokens.by_number[number]
    if token.serial != tokens.serial:
        token.serial, token.request = tokens.serial, tokens.requests.size()
        append(tokens.requests, WordAfter(tokens.context, token.word, token.unigram))
    return token.request
