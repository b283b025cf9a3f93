from libcpp.vector cimport vector

from ..core cimport NONE, Index, PairMap, Word, append
from ..forest cimport Outline, Token
from ..lm cimport BatchMatcher, State, WordAfter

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
    Index context  # The right state after it. With neural models, its Extension instead.

# With neural models, only equal words make equal prefixes, and contexts are numbers of these.
cdef struct NeuralContext:
    Index prefix  # As the neural models number it.
    Index right  # The store's state, which tells whether the sentence has begun or ended.

# A token, or the end of the sentence, after a prefix.
cdef struct Extension:
    Index prefix
    Index token  # NONE for the end.
    Index right  # The store's state after it.


cdef class NextTokens:
    cdef Space space
    cdef Outline outline
    cdef BatchMatcher matcher
    cdef double weight
    cdef vector[MetToken] by_number
    cdef PairMap numbers  # By table and token.
    cdef Index context  # Of the prefix in hand, or NONE before the first token of the sentence.
    cdef Index serial
    cdef vector[WordAfter] requests  # Of one step.
    cdef vector[Answer] answers  # By request.
    cdef bint is_neural  # The rest is for neural models.
    cdef vector[NeuralContext] neural_contexts
    cdef Index prefix  # The one in hand.
    cdef vector[Extension] extensions  # Of one step.
    cdef vector[Index] extension_of  # By request.

    cdef Py_ssize_t add(self, Index table, Token token) except -1 nogil
    cdef int append(self, State* state, Index table, Token token) except -1 nogil
    cdef void move_to(self, Index context) noexcept nogil
    cdef int answer_all(self) except -1 nogil
    cdef int answer_alone(self, const WordAfter* request, Answer* answer) except -1 nogil
    cdef void note_answer(self, size_t request) noexcept nogil
    cdef double closing_score(self, Index* extension) except? -1 nogil
    cdef int add_extension(self, Index token) except -1 nogil


cdef inline Py_ssize_t token_number(NextTokens tokens, Index table, Token token) except -1 nogil:
    cdef Index number = tokens.numbers.get(table, token)
    return <Py_ssize_t>number if number != NONE else tokens.add(table, token)


cdef inline Py_ssize_t request_token(NextTokens tokens, Index number) except -1 nogil:
    """Where `answer_all` will put the answer for a token after the prefix in hand."""
    cdef MetToken* token = &tokens.by_number[number]
    if token.serial != tokens.serial:
        token.serial, token.request = tokens.serial, tokens.requests.size()
        append(tokens.requests, WordAfter(tokens.context, token.word, token.unigram))
        if tokens.is_neural:
            tokens.add_extension(number)
    return token.request
