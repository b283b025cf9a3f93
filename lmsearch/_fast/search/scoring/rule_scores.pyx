"""Scores each rule's own words and features once per search, however many edges use it."""

from libc.math cimport isfinite
from libcpp cimport bool
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Range, Word, as_index, str_of
from ..forest cimport (
    BOS_TOKEN,
    EOS_TOKEN,
    FIRST_WORD_TOKEN,
    Rule,
    RuleRanking,
    RuleTable,
    ScoredRule,
    Token,
)
from ..forest cimport child_of, is_gap
from ..lm cimport SENTENCE_END, SENTENCE_START, UNKNOWN, FragmentScorer, State, Store, empty_state

from lmsearch.errors import InputError

# A run of words in a rule. A rule with n gaps has n + 1, any of which may be empty.
cdef struct Piece:
    State words
    Index child  # Fills the gap after the words; NONE in the last piece.

cdef struct ComputedWeights:
    double language_model
    double unknown_word  # Unless the store is joint, and has a weight for each member.
    double word
    double marker

# What the computed features need to know of some words.
cdef struct WordTotals:
    double log_prob
    size_t words
    size_t markers
    double unknown_cost  # Weighted.


cdef class RuleScores(RuleRanking):
    cdef RuleTable table
    cdef FragmentScorer scorer
    cdef ComputedWeights computed
    cdef vector[double] weights  # By feature number.
    cdef vector[Word] model_words  # By token; NONE until needed.
    cdef vector[char] ready  # At the first rule of each bundle.
    cdef vector[Piece] pieces  # A rule's start at its `ScoredRule.pieces`.
    cdef JointStore joint  # The scorer's store, if it is one.
    cdef object named_weights
    cdef FeatureSet features  # The stateful ones, or None.

    def __cinit__(
        self, RuleTable table not None, FragmentScorer scorer not None, scoring, FeatureSet features
    ):
        self.table, self.scorer, self.features = table, scorer, features
        self.joint = scorer.store if isinstance(scorer.store, JointStore) else None
        self.model_words.resize(FIRST_WORD_TOKEN, NONE)
        self.named_weights = scoring.weights
        self.computed = scoring.computed_weights

    cdef int catch_up(self) except -1 nogil:
        """Makes room for what the table has gained."""
        if self.weights.size() < self.table.feature_names.size():
            with gil:
                self.read_weights()
        self.model_words.resize(self.table.words.size(), NONE)
        self.sorted.resize(self.table.rules.size())
        self.ready.resize(self.table.rules.size())
        return 0

    cdef int read_weights(self) except -1:
        cdef size_t feature
        for feature in range(self.weights.size(), self.table.feature_names.size()):
            name = str_of(self.table.feature_names.spelling(feature))
            self.weights.push_back(self.named_weights.get(name, 0))
        return 0

    cdef int prepare(self, Range rules) except -1 nogil:
        """Fills and sorts a bundle's part of `sorted`."""
        cdef Index rule
        if not self.ready[rules.begin]:
            for rule in range(rules.begin, rules.end):
                self.score_rule(rule, &self.sorted[rule])
            self.rank(rules)
        return 0

    cdef void rank(self, Range rules) noexcept nogil:
        sort(self.sorted.data() + rules.begin, self.sorted.data() + rules.end, &rule_comes_first)
        self.ready[rules.begin] = True

    cdef int score_rule(self, Index rule, ScoredRule* scored) except -1 nogil:
        cdef Range tokens = self.table.rules[rule].tokens
        cdef State state = empty_state()
        cdef WordTotals tally = WordTotals(0, 0, 0, 0)
        cdef Index position
        cdef Token token
        scored.rule = rule
        scored.pieces = as_index(self.pieces.size())
        for position in range(tokens.begin, tokens.end):
            token = self.table.tokens[position]
            if is_gap(token):
                self.pieces.push_back(Piece(state, child_of(token)))
                state = empty_state()
            else:
                self.append(&state, token, &tally)
        self.pieces.push_back(Piece(state, NONE))
        scored.score = self.total(rule, &tally)
        return 0

    cdef double total(self, Index rule, const WordTotals* tally) except? -1 nogil:
        """A rule's score, given the tally of its words."""
        cdef const Rule* source = &self.table.rules[rule]
        cdef double score = source.score
        cdef Index position
        for position in range(source.features.begin, source.features.end):
            score += (
                self.weights[self.table.feature_numbers[position]]
                * self.table.feature_values[position]
            )
        if self.features is not None:
            score += self.features.estimate(self.table, rule)
        score += self.weigh(tally)
        if not isfinite(score):
            with gil:
                raise InputError("an edge's score overflows: its features or weights are too large")
        return score

    cdef int append(self, State* state, Token token, WordTotals* tally) except -1 nogil:
        """Puts a word or marker after `state`."""
        cdef Word word = self.model_word(token)
        self.count(token, tally)
        return self.scorer.append(state, word, &tally.log_prob)

    cdef int end_sentence(self, State* state, WordTotals* tally) except -1 nogil:
        """Unless it has ended."""
        if state.right != self.scorer.sentence_end:
            self.append(state, EOS_TOKEN, tally)
        return 0

    cdef Py_ssize_t model_word(self, Token token) except -1 nogil:
        if self.model_words[token] == NONE:
            self.model_words[token] = word_in(self.scorer.store, self.table, token)
        return self.model_words[token]

    cdef void count(self, Token token, WordTotals* tally) noexcept nogil:
        """Call `model_word` first."""
        tally.markers += token < FIRST_WORD_TOKEN
        tally.words += token >= FIRST_WORD_TOKEN
        if self.joint is not None:
            tally.unknown_cost += self.joint.unknown_costs[self.model_words[token]]
        elif self.model_words[token] == UNKNOWN:
            tally.unknown_cost += self.computed.unknown_word

    cdef double weigh(self, const WordTotals* tally) noexcept nogil:
        return (
            self.computed.language_model * tally.log_prob
            + tally.unknown_cost
            + self.computed.word * tally.words
            + self.computed.marker * tally.markers
        )


cdef inline Py_ssize_t word_in(Store store, RuleTable table, Token token) except -1 nogil:
    """The model's number for a word or marker."""
    if token < FIRST_WORD_TOKEN:
        return SENTENCE_START if token == BOS_TOKEN else SENTENCE_END
    return store.number(table.words.spelling(token))


cdef inline bool rule_comes_first(const ScoredRule& one, const ScoredRule& other) noexcept nogil:
    return one.score > other.score or (one.score == other.score and one.rule < other.rule)


cdef inline const Piece* pieces_of(RuleScores rules, Index position) noexcept nogil:
    """The pieces of the rule at a position in `sorted`."""
    return &rules.pieces[rules.sorted[position].pieces]
