"""The model's scores of the words that a step scans, asked for in one batch and each only once."""

cimport cython
from libcpp.vector cimport vector

from ..core cimport NONE, Index, PairMap, Word, append
from ..forest cimport BOS_TOKEN, Outline, RuleTable, Token
from ..lm cimport ANCHORED, MAX_GRAMS, NO_WORDS, SENTENCE_START, UNKNOWN, BatchMatcher, State
from ..lm cimport WordAfter, empty_state, log_prob, make_left, match

cdef enum:
    EXPECTED_TOKENS = 512
    EXPECTED_QUERIES = 8192
    UNANSWERED = MAX_GRAMS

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


@cython.final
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

    def __cinit__(self, Space space not None, Outline outline not None):
        self.space, self.outline, self.matcher = space, outline, BatchMatcher(space.scorer)
        self.weight = space.rules.computed.language_model
        self.numbers.reset(EXPECTED_TOKENS)
        space.scorer.matches.reserve(EXPECTED_QUERIES)

    cdef Py_ssize_t add(self, Index table, Token token) except -1 nogil:
        cdef MetToken met = MetToken(token, table, NONE, NO_WORDS, 0, 0)
        if token != SILENT_TOKEN:
            met.word = word_in(
                self.space.scorer.store, <RuleTable>self.outline.tables[table], met.token
            )
            met.unigram = match(self.space.scorer, NO_WORDS, met.word)
        self.by_number.push_back(met)
        return self.numbers.setdefault(table, token, self.by_number.size() - 1)

    cdef int move_past(self, State* state, Index table, Token token) except -1 nogil:
        """Moves a fragment's state past a token."""
        cdef Index number = token_number(self, table, token)
        cdef double score = 0
        if token != SILENT_TOKEN:
            self.space.scorer.append(state, self.by_number[number].word, &score)
        return 0

    cdef void move_to(self, Index context) noexcept nogil:
        self.serial += 1
        self.context = context

    cdef int answer_all(self) except -1 nogil:
        cdef WordAfter* request
        cdef double score
        cdef size_t i
        self.answers.resize(self.requests.size())
        for i in range(self.requests.size()):
            request = &self.requests[i]
            self.answers[i].context = UNANSWERED
            if request.context == NONE or request.word == NONE or request.word == SENTENCE_START:
                self.answer_alone(request, &self.answers[i])
                request[0] = WordAfter(NO_WORDS, UNKNOWN, NO_WORDS)  # Which matches nothing longer.
        self.matcher.match_all(self.requests.data(), self.requests.size())
        for i in range(self.requests.size()):
            request = &self.requests[i]
            if self.answers[i].context == UNANSWERED:
                score = log_prob(self.space.scorer, request.context, request.matched)
                self.answers[i] = Answer(
                    self.weight * score, self.space.scorer.grams[request.matched].context
                )
        self.requests.clear()
        return 0

    cdef int answer_alone(self, const WordAfter* request, Answer* answer) except -1 nogil:
        """For a silent token, a start marker, or the first word of a sentence that has none."""
        cdef WordTotals tally = WordTotals(0, 0, 0, 0)
        cdef State state = state_after(request.context)
        if request.word == NONE:
            answer[0] = Answer(0, request.context)
            return 0
        if request.word != SENTENCE_START:
            self.space.rules.append(&state, BOS_TOKEN, &tally)
        self.space.scorer.append(&state, request.word, &tally.log_prob)
        answer[0] = Answer(self.space.rules.weigh(&tally), state.right)
        return 0

    cdef double closing_score(self) except? -1 nogil:
        """What the markers that the prefix lacks add, if it is a whole sentence."""
        cdef WordTotals tally = WordTotals(0, 0, 0, 0)
        cdef State state = state_after(self.context)
        if self.context == NONE:
            self.space.rules.append(&state, BOS_TOKEN, &tally)
        self.space.rules.end_sentence(&state, &tally)
        return self.space.rules.weigh(&tally)


cdef inline State state_after(Index context) noexcept nogil:
    return empty_state() if context == NONE else State(make_left(NO_WORDS, ANCHORED), context)


cdef inline Py_ssize_t token_number(NextTokens tokens, Index table, Token token) except -1 nogil:
    cdef Index number = tokens.numbers.get(table, token)
    return <Py_ssize_t>number if number != NONE else tokens.add(table, token)


cdef inline Py_ssize_t request_token(NextTokens tokens, Index number) except -1 nogil:
    """Where `answer_all` will put the answer for a token after the prefix in hand."""
    cdef MetToken* token = &tokens.by_number[number]
    if token.serial != tokens.serial:
        token.serial, token.request = tokens.serial, tokens.requests.size()
        append(tokens.requests, WordAfter(tokens.context, token.word, token.unigram))
    return token.request
