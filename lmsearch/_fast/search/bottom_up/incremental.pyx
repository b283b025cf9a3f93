"""Incremental search (Heafield, Koehn and Lavie, 2013).

The queue holds *partial edges*: rules whose gaps point at nodes of the children's state trees.
Popping one splits its least revealed gap in two: the best child, whose new words are rescored, and
a breadcrumb for the other children. A partial edge whose gaps are all leaves joins the beam.
"""

cimport cython
from libcpp.vector cimport vector

from ..core cimport NONE, Heap, HeapItem, Index, as_index
from ..forest cimport Bundle
from ..lm cimport OPEN, State, closure_of, join, same_state

# The partial edges that outscore every complete one can be exponential in the arity. Once this
# many gaps have been made, the one in hand is completed whatever its score.
cdef enum:
    GAPS_FOR_A_POP = 1 << 16
    GAPS_FOR_A_CELL = 1 << 20

cdef struct Gap:
    Index node
    Index skipped  # How many of the node's children other partial edges have taken.
    State before  # The known words that lead up to the gap.
    double correction  # What the words revealed in this gap have changed.

cdef struct PartialEdge:
    Index rule  # A position in `RuleScores.sorted`.
    Index gaps  # Where they start in `IncrementalSearch.gaps`, in target order.
    Index arity


@cython.final
cdef class IncrementalSearch(CellSearch):
    cdef StateTrees trees
    cdef Heap queue  # Items are (partial edge, NONE), or (bundle, rule) for a rule not yet begun.
    cdef vector[PartialEdge] partials
    cdef vector[Gap] gaps
    cdef size_t gaps_used, gaps_at_last_pop
    cdef vector[Index] children

    def __cinit__(self, Space space):
        self.trees = StateTrees(space)

    cdef int search(self) except -1 nogil:
        cdef HeapItem best
        cdef size_t pops = 0
        cdef Index index
        self.queue.items.clear()
        self.partials.clear()
        self.gaps_used = self.gaps_at_last_pop = 0
        for index in self.space.live:
            self.push_rule(index, self.space.graph.bundles[index].rules.begin)
        while pops < self.beam and is_worth_popping(self, &self.queue):
            best = self.queue.pop()
            index = best.what if best.which == NONE else self.begin_rule(best.what, best.which)
            pops += self.advance(index, best.score)
        self.space.has_pruned |= not self.queue.empty()
        return 0

    cdef int push_rule(self, Index index, Index rule) except -1 nogil:
        """A bundle's rules are sorted, so the queue needs only the best that is left."""
        cdef const Bundle* bundle = &self.space.graph.bundles[index]
        return self.queue.push(corner_score(self.space, bundle, rule), index, rule)

    cdef Py_ssize_t begin_rule(self, Index index, Index rule) except -1 nogil:
        """Makes the partial edge whose gaps point at the roots."""
        cdef const Bundle* bundle = &self.space.graph.bundles[index]
        cdef const Piece* pieces = pieces_of(self.space.rules, rule)
        cdef Index partial = self.add_partial(rule, bundle.arity)
        cdef Gap* gaps = self.gaps.data() + self.partials[partial].gaps
        cdef Index gap, cell
        for gap in range(bundle.arity):
            cell = self.space.graph.children[bundle.children + pieces[gap].child]
            gaps[gap] = Gap(self.trees.root(cell), 0, pieces[gap].words, 0)
        if rule + 1 < bundle.rules.end:
            self.push_rule(index, rule + 1)
        return partial

    cdef inline Py_ssize_t add_partial(self, Index rule, Index arity) except -1 nogil:
        self.partials.push_back(PartialEdge(rule, self.gaps_used, arity))
        self.gaps_used += arity
        if self.gaps_used > self.gaps.size():
            self.gaps.resize(2 * as_index(self.gaps_used))
        return as_index(self.partials.size() - 1)

    cdef bint advance(self, Index index, double score) except -1 nogil:
        """Splits a partial edge for as long as it is the best. True if it joined the beam."""
        cdef PartialEdge partial = self.partials[index]
        cdef Index gap
        while not self.is_hopeless(partial, score):
            self.space.interrupts.tick()
            gap = self.least_revealed(partial)
            if gap == NONE:
                self.gaps_at_last_pop = self.gaps_used
                return self.complete(partial)
            self.split(partial, gap, &score)
            if self.queue.beats(score) and self.is_patient():
                if not self.is_hopeless(partial, score):
                    self.queue.push(score, index, NONE)
                break
        return False

    cdef inline bint is_patient(self) noexcept nogil:
        return self.gaps_used < min(self.gaps_at_last_pop + GAPS_FOR_A_POP, <size_t>GAPS_FOR_A_CELL)

    cdef inline bint is_hopeless(self, PartialEdge partial, double score) noexcept nogil:
        """Whether it stays outside the cell's width, even if each hidden boundary word gains."""
        cdef double shortfall = lowest_wanted(self) - score
        cdef Index gap
        cdef int revealed
        for gap in range(partial.arity if shortfall > 0 else 0):
            revealed = self.trees.nodes[self.gaps[partial.gaps + gap].node].revealed
            shortfall -= self.hope * max(0, BOUNDARY_WORDS - revealed)
        return shortfall > 0

    cdef inline Index least_revealed(self, PartialEdge partial) noexcept nogil:
        """The gap to split, or NONE if all are leaves."""
        cdef Index least = NONE
        cdef int fewest = LEAF
        cdef int revealed
        cdef Index gap
        for gap in range(partial.arity):
            revealed = self.trees.nodes[self.gaps[partial.gaps + gap].node].revealed
            if revealed < fewest:
                least = gap
                fewest = revealed
        return least

    cdef inline int split(self, PartialEdge partial, Index gap, double* score) except -1 nogil:
        """Moves a gap to its best child that is left, and leaves a breadcrumb for the others."""
        cdef Gap old = self.gaps[partial.gaps + gap]
        if self.trees.nodes[old.node].children.end == 0:
            self.trees.split(old.node)
        cdef const StateNode* nodes = self.trees.nodes.data()
        cdef Index child = nodes[old.node].children.begin + old.skipped
        if child + 1 < nodes[old.node].children.end:
            self.leave_breadcrumb(
                partial, gap, score[0] + nodes[child + 1].score - nodes[child].score
            )
        self.gaps[partial.gaps + gap].node = child
        self.gaps[partial.gaps + gap].skipped = 0
        return self.rescore(partial, gap, score)

    cdef inline int leave_breadcrumb(
        self, PartialEdge partial, Index gap, double score
    ) except -1 nogil:
        if self.is_hopeless(partial, score):
            return 0
        cdef Index crumb = self.add_partial(partial.rule, partial.arity)
        cdef Gap* copy = &self.gaps[self.partials[crumb].gaps]
        cdef Index other
        for other in range(partial.arity):
            copy[other] = self.gaps[partial.gaps + other]
        copy[gap].skipped += 1
        return self.queue.push(score, crumb, NONE)

    cdef inline int rescore(self, PartialEdge partial, Index first, double* score) except -1 nogil:
        """Rescores the junctions of a gap, and of later gaps only if its words reach them.

        Say that in the rule `the [0] of [1]`, gap 0 has just revealed "old ... man". Joining "the"
        to "old", and then "man" to "of", gives a correction, and `score` trades the gap's former
        correction for it. The words before gap 1 are now "man of" instead of "of", so it is
        rescored too. Were they the same as before, nothing after them could have changed.
        """
        cdef const Piece* pieces = pieces_of(self.space.rules, partial.rule)
        cdef Gap* gaps = &self.gaps[partial.gaps]
        cdef const StateNode* node
        cdef double weight = self.space.rules.computed.language_model
        cdef double correction
        cdef State state = gaps[first].before
        cdef Index gap
        for gap in range(first, partial.arity):
            if gap != first and same_state(gaps[gap].before, state):
                break
            gaps[gap].before = state
            node = &self.trees.nodes[gaps[gap].node]
            correction = 0
            join(self.space.scorer, &state, State(node.left, node.right), &correction)
            if closure_of(node.left) != OPEN:
                state = node.context
            join(self.space.scorer, &state, pieces[gap + 1].words, &correction)
            score[0] += weight * (correction - gaps[gap].correction)
            gaps[gap].correction = correction
        return 0

    cdef bint complete(self, PartialEdge partial) except -1 nogil:
        cdef const Piece* pieces = pieces_of(self.space.rules, partial.rule)
        cdef Index gap, member
        self.children.resize(partial.arity)
        for gap in range(partial.arity):
            member = self.trees.nodes[self.gaps[partial.gaps + gap].node].members.begin
            self.children[pieces[gap].child] = self.trees.members[member]
        return keep(
            self.space, &self.space.rules.sorted[partial.rule], self.children.data(), partial.arity
        )
