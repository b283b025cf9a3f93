"""Opens the filling of a cell to Python. Callers check that numbers fit together."""

cimport cython
from libcpp.vector cimport vector

from ..core cimport NONE, Index
from ..forest cimport Bundle
from ..lm cimport CLOSED, HIDDEN, NO_WORDS, OPEN, Gram, Left, State, closure_of, gram_of, join
from ..lm cimport make_left, spell_state


@cython.final
cdef class OpenSearch(CellSearch):
    """Calls `fill_cell(self, cell, bundles)`, each bundle being its rules and its children.

    That returns whether it tried every rule over every combination of hypotheses.
    """

    cdef readonly object fill_cell

    def __cinit__(self, Space space, fill_cell):
        self.fill_cell = fill_cell
        self.wide_edges = None

    cdef int search(self) except -1 nogil:
        with gil:
            bundles = [self.describe(index) for index in self.space.live]
            self.space.has_pruned |= not self.fill_cell(self, self.space.cell, bundles)
        return 0

    cdef tuple describe(self, Index index):
        cdef Bundle bundle = self.space.graph.bundles[index]
        cdef const Index* children = self.space.graph.children.data() + bundle.children
        cells = tuple([children[child] for child in range(bundle.arity)])
        return range(bundle.rules.begin, bundle.rules.end), cells

    def rule(self, Index position):
        """The score, number and gaps, in target order, of a bundle's rule at a sorted position."""
        cdef ScoredRule rule = self.space.rules.sorted.at(position)
        cdef const Piece* piece = pieces_of(self.space.rules, position)
        gaps = []
        while piece.child != NONE:
            gaps.append(piece.child)
            piece += 1
        return rule.score, rule.rule, tuple(gaps)

    def combine(self, Index position, children):
        """The score and state of a rule over some hypotheses."""
        cdef vector[Index] numbers = children
        cdef State state
        cdef double score
        combine(self.space, &self.space.rules.sorted.at(position), numbers.data(), &state, &score)
        return score, spell_state(self.space.scorer, state)

    def keep(self, Index position, children):
        """Puts a rule over some hypotheses in the beam. False if a feature rejects it."""
        cdef vector[Index] numbers = children
        cdef const ScoredRule* rule = &self.space.rules.sorted.at(position)
        return keep(self.space, rule, numbers.data(), numbers.size())

    def correction(self, Index position, children):
        """What the revealed words change. Each child is (hypothesis, left count, right count)."""
        cdef const Piece* piece = pieces_of(self.space.rules, position)
        cdef State state = piece.words
        cdef double correction = 0
        while piece.child != NONE:
            hypothesis, left, right = children[piece.child]
            self.join_revealed(
                &state, self.space.beams.hypotheses.at(hypothesis).state, left, right, &correction
            )
            piece += 1
            join(self.space.scorer, &state, piece.words, &correction)
        return self.space.rules.computed.language_model * correction

    cdef int join_revealed(
        self, State* state, State whole, int left_count, int right_count, double* score
    ) except -1:
        cdef const Gram* grams = self.space.scorer.grams.data()
        cdef Left left = whole.left
        cdef Index right = whole.right
        cdef State context = State(make_left(NO_WORDS, CLOSED), right)
        if left_count <= grams[gram_of(left)].length:
            left = make_left(gram_of(left), HIDDEN)
            while grams[gram_of(left)].length > left_count:
                left = make_left(grams[gram_of(left)].prefix, HIDDEN)
        if right_count <= grams[right].length:
            while grams[right].length > right_count:
                right = grams[right].suffix
            context = State(make_left(right, OPEN), grams[right].context)
        if closure_of(left) == OPEN:  # The left state is the whole fragment.
            return join(self.space.scorer, state, whole, score)
        join(self.space.scorer, state, State(left, right), score)
        state[0] = context
        return 0
