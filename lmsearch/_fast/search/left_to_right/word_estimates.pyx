"""Scores rules for left-to-right search, which needs to know what each word was charged.

The words of many bundles are scored in one batch, so that the model's cache misses overlap.
"""

cimport cython

from ..core cimport NONE, as_index, prefetch
from ..forest cimport BOS_TOKEN, Rule, RuleTable, is_gap
from ..lm cimport BOUNDARY, FragmentScorer, Store

cdef enum:
    BATCH_RULES = 512


def make_word_estimates(
    RuleTable table not None, Store store not None, scoring, FeatureSet features, double bonus
):
    """The first word of each run gets `bonus`: it will have context, and most gain from that."""
    cdef WordEstimates estimates = WordEstimates(table, FragmentScorer(store, 0), scoring, features)
    estimates.catch_up()
    estimates.symbols.reserve(table.tokens.size() + 2 * table.rules.size())
    estimates.stream_scorer = StreamScorer(store, with_rests=True)
    estimates.bonus = bonus
    return estimates


@cython.final
cdef class WordEstimates(RuleScores):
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
        cdef Tally tally = Tally(0, 0, 0, 0)
        cdef double bonus = self.bonus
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
                    symbol.estimate = score.prob + score.backoff + bonus
                    tally.log_prob += symbol.estimate
            self.symbols.push_back(symbol)
            bonus = self.bonus if is_gap(symbol.token) else 0
            score += 1
        self.symbols.push_back(TargetSymbol(END_TOKEN, rule, 0))
        self.sorted[rule].rule = rule
        self.sorted[rule].score = self.total(rule, &tally)
        return score
