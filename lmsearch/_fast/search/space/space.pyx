"""All that one search has built: the state that every strategy shares."""

from cpython.ref cimport PyObject
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Interrupts, Range
from ..forest cimport BOS_TOKEN, Bundle, Graph, Token, child_of, is_gap
from ..lm cimport ANCHORED, FragmentScorer, State, Store, closure_of, empty_state, join, spell_state

cdef enum:
    MOST_EXPECTED_GRAMS = 1 << 14


cdef class Space:
    """For one thread at a time."""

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

    def __cinit__(
        self,
        Graph graph not None,
        Store store not None,
        scoring,
        FeatureSet features,
        bint minimize,
        bint recombine,
    ):
        self.graph = graph
        self.scorer = FragmentScorer(
            store, min(graph.table.tokens.size(), <size_t>MOST_EXPECTED_GRAMS), minimize
        )
        self.rules = RuleScores(graph.table, self.scorer, scoring, features)
        self.beams = Beams()
        self.scoring, self.features = scoring, features
        self.recombine = recombine

    def hypotheses(self, Index cell):
        """The numbers of a cell's hypotheses, best first."""
        self.catch_up()
        return range(self.beam_of.at(cell).begin, self.beam_of.at(cell).end)

    def describe(self, Index hypothesis):
        """Its score and its state."""
        cdef Hypothesis found = self.beams.hypotheses.at(hypothesis)
        return found.score, spell_state(self.scorer, found.state)

    def finish(self, Index root):
        """One hypothesis for all the sentences in a cell, or None if the cell is empty."""
        hypotheses = self.hypotheses(root)
        self.has_pruned |= not self.is_filled[root]
        counts = self.beams.pops, self.beams.recombinations
        self.beams.begin(1, recombine=True)
        for hypothesis in hypotheses:
            self.interrupts.tick()
            self.add_markers(hypothesis, root)
        self.beams.pops, self.beams.recombinations = counts  # No search was involved.
        cdef Range goal = self.beams.finish()
        return goal.begin if goal.begin != goal.end else None

    cdef int catch_up(self) except -1 nogil:
        """Makes room for what the graph has gained."""
        self.beam_of.resize(self.graph.cells.size())
        self.is_filled.resize(self.graph.cells.size())
        return self.rules.catch_up()

    cdef int find_live(self, Index cell) except -1 nogil:
        cdef Range bundles = self.graph.cells[cell].bundles
        cdef Index index
        self.cell = cell
        self.live.clear()
        for index in range(bundles.begin, bundles.end):
            self.interrupts.tick()
            if has_derivation(self, &self.graph.bundles[index]):
                self.rules.prepare(self.graph.bundles[index].rules)
                self.live.push_back(index)
        return 0

    cdef int add_markers(self, Index hypothesis, Index cell) except -1 nogil:
        cdef Hypothesis inner = self.beams.hypotheses[hypothesis]
        cdef State state = empty_state()
        cdef WordTotals tally = WordTotals(0, 0, 0, 0)
        if closure_of(inner.state.left) != ANCHORED:
            self.rules.append(&state, BOS_TOKEN, &tally)
        join(self.scorer, &state, inner.state, &tally.log_prob)
        self.rules.end_sentence(&state, &tally)
        cdef double score = inner.score + self.rules.weigh(&tally)
        cdef Backpointer backpointer = make_backpointer(score, NONE, cell, 1, NO_RUN)
        cdef Index outcome = NONE
        if self.features is not None:
            outcome = self.features.finish(inner.feature_state)
            if outcome == REJECTED:
                return 0
            backpointer.score += self.features.outcomes[outcome].score
        return add_to_beam(self, backpointer, empty_state(), outcome, &hypothesis)

    cdef Py_ssize_t apply_features(
        self, Backpointer* backpointer, const Index* tails
    ) except -1 nogil:
        """Adds their score to a rule's backpointer, and returns their outcome."""
        cdef Site site = Site(
            <PyObject*>self.graph.table, backpointer.rule, <PyObject*>self.graph, self.cell, NONE
        )
        self.find_child_states(backpointer, tails)
        cdef Index outcome = self.features.apply(
            &site, self.child_states.data(), self.child_states.size()
        )
        backpointer.score += self.features.outcomes[outcome].score
        return outcome

    cdef int find_child_states(
        self, const Backpointer* backpointer, const Index* tails
    ) except -1 nogil:
        """The feature states of the rule's children, in its own order."""
        cdef const Hypothesis* hypotheses = self.beams.hypotheses.data()
        cdef Index child, position
        cdef Token token
        if backpointer.run == NONE:
            self.child_states.resize(backpointer.arity)
            for child in range(backpointer.arity):
                self.child_states[child] = hypotheses[tails[child]].feature_state
            return 0
        # The edge was built in pieces. All the ways to make a piece have the same states.
        cdef Range tokens = self.graph.table.rules[backpointer.rule].tokens
        self.child_states.clear()
        for position in reversed(range(tokens.begin, tokens.end)):
            token = self.graph.table.tokens[position]
            if is_gap(token):
                child = child_of(token)
                self.child_states.resize(max(self.child_states.size(), <size_t>child + 1))
                self.child_states[child] = hypotheses[tails[1]].feature_state
                tails = self.beams.tails.data() + self.beams.backpointers[
                    hypotheses[tails[0]].backpointers
                ].tails
        return 0


cdef bint has_derivation(Space space, const Bundle* bundle) noexcept nogil:
    cdef Index child, cell
    for child in range(bundle.arity):
        cell = space.graph.children[bundle.children + child]
        if space.beam_of[cell].begin == space.beam_of[cell].end:
            space.has_pruned |= not space.is_filled[cell]
            return False
    return True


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
