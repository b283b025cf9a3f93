"""What each backpointer adds to each computed feature. Search itself keeps only their weighted sum.

A tally has a score and a count of unknown words for each model, the n-gram ones first, and then
the counts of words and of markers.
"""

cimport cython
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Range, Word, str_of
from ..forest cimport BOS_TOKEN, EOS_TOKEN, FIRST_WORD_TOKEN, Token, child_of, gap_token, is_gap
from ..lm cimport (
    ANCHORED,
    NO_WORDS,
    UNKNOWN,
    FragmentScorer,
    State,
    closure_of,
    empty_state,
    join,
    match,
)

from lmsearch._fast.core import Marker

cdef enum:
    PER_MODEL = 2


cdef int spell_backpointer(Space space, const Backpointer* way, vector[Token]* tokens) except -1:
    """Its gaps number its tails."""
    cdef Range own = space.graph.table.rules[way.rule].tokens if way.run == NONE else (
        space.beams.runs[way.run]
    )
    cdef const Token* source = (
        space.graph.table.tokens.data() if way.run == NONE else space.beams.run_tokens.data()
    )
    cdef Index position
    tokens.clear()
    for position in range(0 if way.run == NONE else way.arity):
        tokens.push_back(gap_token(position))
    for position in range(own.begin, own.end):
        tokens.push_back(source[position])
    return 0


cdef class Tallier:
    """A subclass supplies `tally`, which is asked about tails before their heads."""

    cdef Space space
    cdef list scorers  # By n-gram model.
    cdef size_t width  # Of a tally.
    cdef vector[Token] tokens

    def __cinit__(self, Space space not None, size_t models, *_options):
        joint = space.rules.joint
        stores = [space.scorer.store] if joint is None else [m.store for m in joint.members]
        self.space, self.width = space, PER_MODEL * models + 2
        self.scorers = [FragmentScorer(store, SENTENCE_GRAMS) for store in stores]

    cdef int tally(self, Index hypothesis, Index backpointer, bint is_goal, double* out) except -1:
        raise NotImplementedError

    cdef int count_tokens(self, double* out) except -1:
        cdef Token token
        for token in self.tokens:
            if not is_gap(token):
                out[self.width - (2 if token >= FIRST_WORD_TOKEN else 1)] += 1
        return 0

    cdef int append(self, size_t model, State* state, Token token, double* out) except -1:
        cdef FragmentScorer scorer = self.scorers[model]
        if token == BOS_TOKEN:
            return scorer.anchor(state, out + PER_MODEL * model)
        cdef Word word = self.member_word(model, self.space.rules.model_word(token))
        out[PER_MODEL * model + 1] += word == UNKNOWN
        return scorer.append(state, word, out + PER_MODEL * model)

    cdef Word member_word(self, size_t model, Word word) noexcept:
        cdef JointStore joint = self.space.rules.joint
        return word if joint is None else joint.member_words[word * joint.size + model]


@cython.final
cdef class BottomUpTallier(Tallier):
    """Hypotheses that have one joint state also have one state for each model."""

    cdef vector[State] states  # By hypothesis and then model.

    cdef int tally(self, Index hypothesis, Index backpointer, bint is_goal, double* out) except -1:
        cdef const Backpointer* way = &self.space.beams.backpointers[backpointer]
        cdef const Index* tails = self.space.beams.tails.data() + way.tails
        cdef size_t model, models = len(self.scorers)
        cdef State state, tail
        cdef Token token
        spell_backpointer(self.space, way, &self.tokens)
        if is_goal:
            self.add_markers(self.space.beams.hypotheses[tails[0]].state)
        self.states.resize(self.space.beams.hypotheses.size() * models)
        for model in range(models):
            state = empty_state()
            for token in self.tokens:
                if is_gap(token):
                    tail = self.states[tails[child_of(token)] * models + model]
                    join(self.scorers[model], &state, tail, out + PER_MODEL * model)
                else:
                    self.append(model, &state, token, out)
            self.states[hypothesis * models + model] = state
        return self.count_tokens(out)

    cdef int add_markers(self, State inner) except -1:
        if closure_of(inner.left) != ANCHORED:
            self.tokens.insert(self.tokens.begin(), <Token>BOS_TOKEN)
        if inner.right != self.space.scorer.sentence_end:
            self.tokens.push_back(EOS_TOKEN)
        return 0


@cython.final
cdef class LeftToRightTallier(Tallier):
    """Each token is scored where it is scanned, in its whole context."""

    cdef ChartWriter writer
    cdef object prefixes  # A `NeuralPrefixes`, or None.

    def __cinit__(self, Space space, size_t models, ChartWriter writer not None, prefixes):
        self.writer, self.prefixes = writer, prefixes

    cdef int tally(self, Index hypothesis, Index backpointer, bint is_goal, double* out) except -1:
        cdef Range run = self.space.beams.runs[self.space.beams.backpointers[backpointer].run]
        if run.begin == run.end and not is_goal:
            return 0
        cdef Token token = EOS_TOKEN if is_goal else self.space.beams.run_tokens[run.begin]
        cdef NeuralContext context = NeuralContext(0, self.writer.context_before(backpointer))
        cdef size_t model
        cdef State state
        if self.prefixes is not None:
            if context.right != NONE:
                context = self.writer.chart.tokens.neural_contexts[context.right]
            self.tally_neural(context.prefix, token, out + PER_MODEL * len(self.scorers))
        self.tokens.clear()
        if context.right == NONE and token != BOS_TOKEN:
            self.tokens.push_back(BOS_TOKEN)
        if not is_goal or context.right != self.space.scorer.sentence_end:
            self.tokens.push_back(token)
        for model in range(len(self.scorers)):
            state = state_after(self.own_context(model, context.right))
            for token in self.tokens:
                self.append(model, &state, token, out)
        return self.count_tokens(out)

    cdef Py_ssize_t own_context(self, size_t model, Index joint) except -1:
        """A model's right state after the words of the search's own."""
        cdef FragmentScorer scorer = self.scorers[model]
        cdef Index own = NONE if joint == NONE else NO_WORDS
        while joint != NONE and joint != NO_WORDS:
            own = match(scorer, own, self.member_word(model, self.space.scorer.grams[joint].first))
            own, joint = scorer.grams[own].context, self.space.scorer.grams[joint].suffix
        return own

    cdef int tally_neural(self, Index prefix, Token token, double* out) except -1:
        if token != BOS_TOKEN:
            word = str_of(self.space.graph.table.words.spelling(token))
            values = self.prefixes.tally(prefix, Marker.EOS if token == EOS_TOKEN else word)
            for position, value in enumerate(values):
                out[<size_t>position] = value
        return 0
