"""Scores rules for a first pass, and notes what each word was charged.

The words of many bundles are scored in one batch, so that the model's cache misses overlap.
"""

cimport cython
from libc.math cimport INFINITY, log10, pow
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Range, Word, address, as_index, hash_pair, prefetch
from ..forest cimport BOS_TOKEN, FIRST_WORD_TOKEN, Rule, RuleTable, Token, is_gap
from ..lm cimport BOUNDARY, CLOSED, NO_WORDS, SENTENCE_END, FragmentScorer, State, StreamScorer
from ..lm cimport WordScore, make_left

cdef enum:
    BATCH_RULES = 512
    END_TOKEN = 0x7fffffff  # Follows each target side.
    SILENT_TOKEN = 0x7ffffffe  # Stands for an empty one, so that no call ends where it began.
    MOST_DEFICIT = 3  # In log10. A junction seldom makes up for more, or is expected to cost more.

cdef struct TargetSymbol:
    Token token
    # At an END_TOKEN, the rule that ends. In a run, a hash of its words that is no cell's number.
    Index key
    float estimate  # In log10, what the word was charged. At an END_TOKEN, see `going_on`.


@cython.final
cdef class WordEstimates(RuleScores):
    """It scores a table's rules as they are asked for."""

    # A rule's start at its `ScoredRule.pieces`. Other threads read them, so they never move.
    cdef vector[TargetSymbol] symbols
    cdef size_t ranked_symbols
    cdef vector[float] goings_on  # By token; infinite until needed.
    cdef StreamScorer stream_scorer
    cdef vector[Range] waiting  # Bundles to be ranked. Each notes its place here in its first rule.
    cdef size_t waiting_rules
    cdef vector[Word] stream
    cdef vector[WordScore] scores

    def __cinit__(self, RuleTable table, FragmentScorer scorer, *_options):
        self.catch_up()
        self.symbols.reserve(table.tokens.size() + 2 * table.rules.size() + 1)
        self.symbols.push_back(TargetSymbol(END_TOKEN, NONE, 0))  # So that one precedes each rule.
        self.ranked_symbols = 1
        self.stream_scorer = StreamScorer(scorer.store, with_rests=True)

    def rank_all(self, starts):
        """Ranks every bundle, given where each starts and then where the last ends."""
        cdef size_t count = len(starts) - 1
        cdef const Index* start = <const Index*>address(starts, "uint32", count + 1)
        cdef size_t bundle
        with nogil:
            for bundle in range(count):
                self.want(Range(start[bundle], start[bundle + 1]))
            self.flush()

    cdef int want(self, Range rules) except -1 nogil:
        if self.ready[rules.begin] or self.is_waiting(rules):
            return 0
        prefetch(&self.table.rules[rules.begin])
        self.sorted[rules.begin].pieces = self.waiting.size()
        self.waiting.push_back(rules)
        self.waiting_rules += rules.end - rules.begin
        return self.flush() if self.waiting_rules >= BATCH_RULES else 0

    cdef bint is_waiting(self, Range rules) noexcept nogil:
        cdef Index place = self.sorted[rules.begin].pieces
        return place < self.waiting.size() and self.waiting[place].begin == rules.begin

    cdef int flush(self) except -1 nogil:
        cdef vector[Range] bundles
        cdef Range rules
        cdef Index rule
        bundles.swap(self.waiting)  # So that an error leaves none to be ranked twice.
        self.waiting_rules = 0
        self.score_words(bundles)
        cdef const WordScore* score = self.scores.data()
        self.symbols.resize(self.ranked_symbols)
        for rules in bundles:
            for rule in range(rules.begin, rules.end):
                score = self.take_scores(rule, score + 1)
            self.rank(rules)
            self.ranked_symbols = self.symbols.size()
        return 0

    cdef int score_words(self, vector[Range]& bundles) except -1 nogil:
        """Scores the runs of words as one text, with a boundary for each rule and gap."""
        cdef const Rule* source
        cdef Index rule, position
        cdef Range rules
        cdef Token token
        for rules in bundles:
            for rule in range(rules.begin, rules.end):
                source = &self.table.rules[rule]
                prefetch(self.table.tokens.data() + source.tokens.begin)
                prefetch(self.table.feature_numbers.data() + source.features.begin)
                prefetch(self.table.feature_values.data() + source.features.begin)
        self.stream.clear()
        for rules in bundles:
            for rule in range(rules.begin, rules.end):
                source = &self.table.rules[rule]
                self.stream.push_back(BOUNDARY)
                for position in range(source.tokens.begin, source.tokens.end):
                    token = self.table.tokens[position]
                    self.stream.push_back(BOUNDARY if is_gap(token) else self.model_word(token))
        self.scores.resize(self.stream.size() + 1)
        return self.stream_scorer.score(self.stream.data(), self.stream.size(), self.scores.data())

    cdef const WordScore* take_scores(self, Index rule, const WordScore* score) except NULL nogil:
        """Scores a rule from the scores of its tokens, and returns where those end."""
        cdef Range tokens = self.table.rules[rule].tokens
        cdef WordTotals tally = WordTotals(0, 0, 0, 0)
        cdef Index position
        cdef TargetSymbol symbol
        self.sorted[rule].pieces = as_index(self.symbols.size())
        if tokens.begin == tokens.end:
            self.symbols.push_back(TargetSymbol(SILENT_TOKEN, NONE, 0))
        for position in range(tokens.begin, tokens.end):
            symbol = TargetSymbol(self.table.tokens[position], NONE, 0)
            if not is_gap(symbol.token):
                self.count(symbol.token, &tally)
                if symbol.token != BOS_TOKEN:
                    symbol.estimate = score.prob + score.backoff
                    tally.log_prob += symbol.estimate
            self.symbols.push_back(symbol)
            score += 1
        symbol = TargetSymbol(END_TOKEN, rule, self.going_on(self.symbols.back().token))
        self.symbols.push_back(symbol)
        name_runs(&self.symbols[self.sorted[rule].pieces])
        self.sorted[rule].rule = rule
        self.sorted[rule].score = self.total(rule, &tally)
        return score

    cdef float going_on(self, Token token) except? -1 nogil:
        """The log10 probability that a sentence does not end after a word. Otherwise 0."""
        if token < FIRST_WORD_TOKEN or token == SILENT_TOKEN or self.scorer.store.order == 1:
            return 0
        cdef State state = State(make_left(NO_WORDS, CLOSED), NO_WORDS)
        cdef double ending = 0
        self.goings_on.resize(self.model_words.size(), INFINITY)
        if self.goings_on[token] == INFINITY:
            self.scorer.append(&state, self.model_words[token], &ending)
            ending = 0
            self.scorer.append(&state, SENTENCE_END, &ending)
            self.goings_on[token] = log10(max(1 - pow(10, ending), pow(10, -MOST_DEFICIT)))
        return self.goings_on[token]


cdef void name_runs(TargetSymbol* symbol) noexcept nogil:
    """Gives each symbol of a target side its run's key. A collision only spoils an estimate."""
    cdef TargetSymbol* start = symbol
    cdef Index key = 0
    while start.token != END_TOKEN:
        if is_in_run(symbol):
            key = hash_pair(key + 1, symbol.token) >> 32
        else:
            while start != symbol:
                start.key, start = ~(key >> 2), start + 1
            start, key = start + is_gap(symbol.token), 0
        symbol += 1


cdef inline bint is_in_run(const TargetSymbol* symbol) noexcept nogil:
    return not is_gap(symbol.token) and symbol.token != END_TOKEN
