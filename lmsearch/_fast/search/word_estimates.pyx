"""Scores rules for left-to-right search, which needs to know what each word was charged.

The words of many bundles are scored in one batch, so that the model's cache misses overlap.
"""

cimport cython

from ..forest cimport BOS_TOKEN, RuleTable, Token, is_gap
from ..lm cimport BOUNDARY, FragmentScorer, Store

cdef enum:
    STREAM_WORDS = 4096


def make_word_estimates(
    RuleTable table not None, Store store not None, weights, conventions, double bonus
):
    """The first word of each run gets `bonus`: it will have context, and most gain from that."""
    cdef WordEstimates estimates = WordEstimates(
        table, FragmentScorer(store, 0), weights, conventions, None
    )
    estimates.catch_up()
    estimates.of_token.resize(table.tokens.size())
    estimates.stream_scorer = StreamScorer(store, with_rests=True)
    estimates.bonus = bonus
    return estimates


@cython.final
cdef class WordEstimates(RuleScores):
    cdef int want(self, Range rules) except -1 nogil:
        """Puts a bundle's runs of words in the stream, unless that has been done."""
        cdef Index rule, position
        cdef Range tokens
        cdef Token token
        if self.ready[rules.begin] or self.is_waiting(rules):
            return 0
        self.stream.resize(self.waiting_words)  # A backend's error can leave half a bundle.
        for rule in range(rules.begin, rules.end):
            tokens = self.table.rules[rule].tokens
            self.stream.push_back(BOUNDARY)
            for position in range(tokens.begin, tokens.end):
                token = self.table.tokens[position]
                self.stream.push_back(BOUNDARY if is_gap(token) else self.model_word(token))
        self.sorted[rules.begin].pieces = self.waiting.size()
        self.waiting.push_back(rules)
        self.waiting_words = self.stream.size()
        return self.flush() if self.stream.size() >= STREAM_WORDS else 0

    cdef bint is_waiting(self, Range rules) noexcept nogil:
        cdef Index place = self.sorted[rules.begin].pieces
        return place < self.waiting.size() and self.waiting[place].begin == rules.begin

    cdef int flush(self) except -1 nogil:
        cdef Range rules
        cdef Index rule
        self.scores.resize(self.waiting_words + 1)
        self.stream_scorer.score(self.stream.data(), self.waiting_words, self.scores.data())
        cdef const WordScore* score = self.scores.data()
        cdef vector[Range] bundles
        bundles.swap(self.waiting)  # So that an overflow leaves none to be ranked twice.
        self.waiting_words = 0
        for rules in bundles:
            for rule in range(rules.begin, rules.end):
                score = self.take_scores(rule, score + 1)
            self.rank(rules)
        return 0

    cdef const WordScore* take_scores(self, Index rule, const WordScore* score) except NULL nogil:
        """Scores a rule from the scores of its tokens, and returns where those end."""
        cdef Range tokens = self.table.rules[rule].tokens
        cdef Tally tally = Tally(0, 0, 0, 0)
        cdef double bonus = self.bonus
        cdef Index position
        cdef Token token
        for position in range(tokens.begin, tokens.end):
            token = self.table.tokens[position]
            if not is_gap(token):
                self.count(token, &tally)
                if token != BOS_TOKEN:
                    self.of_token[position] = score.prob + score.backoff + bonus
                    tally.log_prob += self.of_token[position]
            bonus = self.bonus if is_gap(token) else 0
            score += 1
        self.sorted[rule].rule = rule
        self.sorted[rule].score = self.total(rule, &tally)
        return score
