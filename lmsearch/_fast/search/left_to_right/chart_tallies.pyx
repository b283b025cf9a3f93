"""The computed features of a left-to-right search's backpointers."""

cimport cython

from ..lm cimport NO_WORDS, FragmentScorer, State, match

from lmsearch._fast.core import Marker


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
