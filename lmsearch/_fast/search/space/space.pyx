"""All that one search has built: the state that every strategy shares."""

from cpython.ref cimport PyObject

from ..forest cimport BOS_TOKEN, EOS_TOKEN, Token, child_of, is_gap
from ..lm cimport ANCHORED, Store, closure_of, empty_state, spell_state

cdef enum:
    MOST_EXPECTED_GRAMS = 1 << 14


cdef class Space:
    """For one thread at a time."""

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
        cdef Tally tally = Tally(0, 0, 0, 0)
        if closure_of(inner.state.left) != ANCHORED:
            self.rules.append(&state, BOS_TOKEN, &tally)
        join(self.scorer, &state, inner.state, &tally.log_prob)
        if inner.state.right != self.scorer.sentence_end:
            self.rules.append(&state, EOS_TOKEN, &tally)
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
