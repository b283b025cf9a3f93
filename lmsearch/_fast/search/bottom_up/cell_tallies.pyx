"""The computed features of a bottom-up search's backpointers."""

cimport cython

from ..forest cimport BOS_TOKEN, EOS_TOKEN, Token, child_of, is_gap
from ..lm cimport ANCHORED, State, closure_of, empty_state, join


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
