"""What each backpointer adds to each computed feature. Search itself keeps only their weighted sum.

A tally has a score and a count of unknown words for each model, and then the counts of words and
of markers.
"""

from ..core cimport NONE, Index, Range, Word
from ..forest cimport FIRST_WORD_TOKEN, Token, gap_token, is_gap
from ..lm cimport UNKNOWN, FragmentScorer, State

cdef enum:
    PER_MODEL = 2
    SENTENCE_GRAMS = 128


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
        cdef Word word = self.member_word(model, self.space.rules.model_word(token))
        out[PER_MODEL * model + 1] += word == UNKNOWN
        return scorer.append(state, word, out + PER_MODEL * model)

    cdef Word member_word(self, size_t model, Word word) noexcept:
        cdef JointStore joint = self.space.rules.joint
        return word if joint is None else joint.member_words[word * joint.size + model]
