from libcpp.vector cimport vector

from ..core cimport NONE, Index, Interrupts, Range
from ..forest cimport Bundle, Graph
from ..lm cimport FragmentScorer, State, join


cdef class Space:
    cdef Graph graph
    cdef readonly FragmentScorer scorer
    cdef RuleScores rules
    cdef readonly Beams beams
    cdef vector[Range] beam_of  # By cell. Empty until the cell is filled.
    cdef vector[Index] live  # The bundles of the cell being filled that have a derivation.
    cdef Index cell  # The one being filled.
    cdef vector[char] is_filled  # By cell.
    cdef public bint has_pruned  # Whether any derivation has been left out.
    cdef Interrupts interrupts
    cdef bint recombine
    cdef readonly FeatureSet features  # The stateful ones, or None.
    cdef vector[Index] child_states  # Scratch for `apply_features`.
    cdef object scoring

    cdef int catch_up(self) except -1 nogil
    cdef int find_live(self, Index cell) except -1 nogil
    cdef int add_markers(self, Index hypothesis, Index cell) except -1 nogil
    cdef Py_ssize_t apply_features(
        self, Backpointer* backpointer, const Index* tails
    ) except -1 nogil
    cdef int find_child_states(
        self, const Backpointer* backpointer, const Index* tails
    ) except -1 nogil


cdef inline Range child_beam(Space space, const Bundle* bundle, Index child) noexcept nogil:
    return space.beam_of[space.graph.children[bundle.children + child]]


cdef inline double corner_score(Space space, const Bundle* bundle, Index position) noexcept nogil:
    """That of a rule in `sorted` over each child's best hypothesis, before they are joined."""
    cdef double score = space.rules.sorted[position].score
    cdef Index child
    for child in range(bundle.arity):
        score += space.beams.hypotheses[child_beam(space, bundle, child).begin].score
    return score


cdef inline int combine(
    Space space, const ScoredRule* rule, const Index* children, State* state, double* score
) except -1 nogil:
    """The state and score of a rule over one hypothesis for each child."""
    cdef const Piece* piece = &space.rules.pieces[rule.pieces]
    cdef const Hypothesis* child
    cdef double total = rule.score
    cdef double correction = 0
    state[0] = piece.words
    while piece.child != NONE:
        child = &space.beams.hypotheses[children[piece.child]]
        total += child.score
        join(space.scorer, state, child.state, &correction)
        piece += 1
        join(space.scorer, state, piece.words, &correction)
    score[0] = total + space.rules.computed.language_model * correction
    return 0


cdef inline bint keep(
    Space space, const ScoredRule* rule, const Index* children, Index arity
) except -1 nogil:
    """Adds a combination to the beam of the cell being filled. False if a feature rejects it."""
    cdef Backpointer backpointer = make_backpointer(0, rule.rule, space.cell, arity, NONE)
    cdef Index outcome = NONE
    cdef State state
    combine(space, rule, children, &state, &backpointer.score)
    if space.features is not None:
        outcome = space.apply_features(&backpointer, children)
        if outcome == REJECTED:
            return False
    add_to_beam(space, backpointer, state, outcome, children)
    return True


cdef inline int add_to_beam(
    Space space, Backpointer backpointer, State state, Index outcome, const Index* tails
) except -1 nogil:
    """`outcome` is that of the stateful features, or NONE."""
    if outcome == NONE:
        return space.beams.add(backpointer, state, NO_FEATURE_STATE, tails)
    space.beams.add(backpointer, state, space.features.outcomes[outcome].state, tails)
    return space.beams.note_outcome(outcome)
