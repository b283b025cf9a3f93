"""The model's score of each word after one prefix, asked for once however many items want it."""

cimport cython

from ..forest cimport BOS_TOKEN, EOS_TOKEN
from ..lm cimport (
    ANCHORED,
    NO_WORDS,
    SENTENCE_START,
    State,
    empty_state,
    log_prob,
    make_left,
    match_upwards,
)

cdef enum:
    EXPECTED_QUERIES_PER_TOKEN = 4


@cython.final
cdef class NextTokens:
    def __cinit__(self, Space space not None, size_t expected):
        self.space = space
        self.weight = space.rules.computed.language_model
        self.numbers.reset(expected)
        space.scorer.matches.reserve(EXPECTED_QUERIES_PER_TOKEN * expected)

    cdef Py_ssize_t add(self, Index table, const TargetSymbol* symbol) except -1 nogil:
        self.by_number.push_back(NextToken(0, NONE, 0, symbol.word, symbol.token, table))
        return self.numbers.setdefault(table, symbol.token, self.by_number.size() - 1)

    cdef void move_to(self, Index context) noexcept nogil:
        self.serial += 1
        self.context = context

    cdef int look_up(self, NextToken* token) except -1 nogil:
        cdef Index gram
        cdef Tally tally
        cdef State state
        if token.token == SILENT_TOKEN:
            token.score, token.context = 0, self.context
        elif self.context != NONE and token.word != SENTENCE_START:
            gram = match_upwards(self.space.scorer, self.context, token.word)
            token.score = self.weight * log_prob(self.space.scorer, self.context, gram)
            token.context = self.space.scorer.grams[gram].context
        else:
            tally, state = Tally(0, 0, 0, 0), state_after(self.context)
            if token.word == SENTENCE_START:  # Its rule has paid the word penalty.
                self.space.scorer.anchor(&state, &tally.log_prob)
            else:
                self.space.rules.append(&state, BOS_TOKEN, &tally)
                self.space.scorer.append(&state, token.word, &tally.log_prob)
            token.score, token.context = self.space.rules.weigh(&tally), state.right
        token.serial = self.serial
        return 0

    cdef double closing_score(self) except? -1 nogil:
        """What the markers that the prefix lacks add, if it is a whole sentence."""
        cdef Tally tally = Tally(0, 0, 0, 0)
        cdef State state = state_after(self.context)
        if self.context == NONE:
            self.space.rules.append(&state, BOS_TOKEN, &tally)
        if state.right != self.space.scorer.sentence_end:
            self.space.rules.append(&state, EOS_TOKEN, &tally)
        return self.space.rules.weigh(&tally)


cdef inline State state_after(Index context) noexcept nogil:
    return empty_state() if context == NONE else State(make_left(NO_WORDS, ANCHORED), context)
