"""The computed features of a left-to-right search's backpointers."""

cimport cython

from ..lm cimport NO_WORDS, FragmentScorer, State, match


@cython.final
cdef class LeftToRightTallier(Tallier):
    """Each token is scored where it is scanned, in its whole context."""

    cdef ChartWriter writer

    def __cinit__(self, Space space, size_t models, ChartWriter writer not None):
        self.writer = writer

    cdef int tally(self, Index hypothesis, Index backpointer, bint is_goal, double* out) except -1:
        cdef Range run = self.space.beams.runs[self.space.beams.backpointers[backpointer].run]
        if run.begin == run.end and not is_goal:
            return 0
        cdef Token token = EOS_TOKEN if is_goal else self.space.beams.run_tokens[run.begin]
        cdef Index context = self.writer.context_before(backpointer)
        cdef size_t model
        cdef State state
        self.tokens.clear()
        if context == NONE and token != BOS_TOKEN:
            self.tokens.push_back(BOS_TOKEN)
        if not is_goal or context != self.space.scorer.sentence_end:
            self.tokens.push_back(token)
        for model in range(len(self.scorers)):
            state = state_after(self.own_context(model, context))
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
