"""All that one search has built: the state that every strategy shares."""

from ..forest cimport BOS_TOKEN, EOS_TOKEN
from ..lm cimport ANCHORED, Store, closure_of, empty_state, spell_state

cdef enum:
    MOST_EXPECTED_GRAMS = 1 << 14


cdef class Space:
    """For one thread at a time."""

    def __cinit__(
        self,
        Graph graph not None,
        Store store not None,
        weights,
        features,
        conventions,
        bint minimize,
        bint recombine,
    ):
        self.graph = graph
        self.scorer = FragmentScorer(
            store, min(graph.table.tokens.size(), <size_t>MOST_EXPECTED_GRAMS), minimize
        )
        self.rules = RuleScores(graph.table, self.scorer, weights, conventions, features)
        self.beams = Beams()
        self.features = features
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

    cdef int catch_up(self) except -1:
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
        cdef Index ignored
        if self.features is not None:
            with gil:
                if not self.apply_features(&backpointer, &hypothesis, &ignored):
                    return 0
        return self.beams.add(backpointer, empty_state(), NO_FEATURE_STATE, &hypothesis)

    cdef bint apply_features(
        self, Backpointer* backpointer, const Index* tails, Index* state
    ) except -1:
        outcome = self.feature_outcome(backpointer, tails)
        if outcome is None:
            return False
        backpointer.score += outcome.score
        state[0] = outcome.state
        return True

    cdef object feature_outcome(self, const Backpointer* backpointer, const Index* tails):
        rule = None if backpointer.rule == NONE else backpointer.rule
        return self.features.apply(rule, self.feature_states(backpointer, tails))

    cdef tuple feature_states(self, const Backpointer* backpointer, const Index* tails):
        """Those of the rule's children, in its own order."""
        cdef const Hypothesis* hypotheses = self.beams.hypotheses.data()
        if backpointer.rule == NONE or backpointer.run == NONE:
            return tuple([hypotheses[tails[i]].feature_state for i in range(backpointer.arity)])
        # The edge was built in pieces. All the ways to make a piece have the same states.
        gaps = [item for item in self.graph.table.target_of(backpointer.rule) if type(item) is int]
        states = [None] * len(gaps)
        for child in reversed(gaps):
            states[child] = hypotheses[tails[1]].feature_state
            tails = self.beams.tails.data() + self.beams.backpointers[
                hypotheses[tails[0]].backpointers
            ].tails
        return tuple(states)


cdef bint has_derivation(Space space, const Bundle* bundle) noexcept nogil:
    cdef Index child, cell
    for child in range(bundle.arity):
        cell = space.graph.children[bundle.children + child]
        if space.beam_of[cell].begin == space.beam_of[cell].end:
            space.has_pruned |= not space.is_filled[cell]
            return False
    return True
