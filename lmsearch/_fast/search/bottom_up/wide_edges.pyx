"""Builds an edge with many children from left to right, with a beam for each piece.

`a [0] b [1] [2]` has the pieces `a`, `a [0] b` and `a [0] b [1]`, each made by cube pruning from
the one before and the next child. Pieces with equal states recombine, so the cost grows with the
arity, where a search of all the children at once takes its square or worse.
"""

cimport cython
from libc.stdint cimport SIZE_MAX
from libcpp cimport bool
from libcpp.algorithm cimport stable_sort
from libcpp.vector cimport vector

from ..core cimport NONE, Heap, HeapItem, Index, PairMap, Range
from ..forest cimport Bundle, ScoredRule, child_cell, is_gap
from ..lm cimport State, join

cdef enum:
    WIDE_ARITY = 9  # An edge with this many children is built a child at a time.

# A rule's last backpointer, which waits for the cell's own beam.
cdef struct Finished:
    Backpointer backpointer
    State state
    Index outcome  # Of the stateful features, or NONE.
    Index[2] tails


@cython.final
cdef class WideEdges:
    """For each cell: `build`, begin its beam, `keep_best`, finish the beam, and `trim` it."""

    cdef Space space
    cdef Heap rules  # Items are (bundle, position in `RuleScores.sorted`).
    cdef Heap pairs  # Items are (a hypothesis of the piece so far, one of the next child).
    cdef vector[Finished] finished
    cdef PairMap feature_states  # (those of a piece, that of the next child) -> those of both.

    def __cinit__(self, Space space not None):
        self.space = space
        self.feature_states.reset(0)

    cdef int build(self, size_t beam) except -1 nogil:
        """Takes the wide bundles out of `space.live`. The n-th best rule gets 1/n of the beam.

        A rule that the stateful features reject altogether takes no rank.
        """
        cdef const Bundle* bundle
        cdef size_t narrow = 0, rank = 1, made
        cdef Index index, position
        cdef HeapItem best
        self.rules.items.clear()
        self.finished.clear()
        for index in self.space.live:
            bundle = &self.space.graph.bundles[index]
            if bundle.arity < WIDE_ARITY:
                self.space.live[narrow] = index
                narrow += 1
                continue
            for position in range(bundle.rules.begin, bundle.rules.end):
                self.rules.push(corner_score(self.space, bundle, position), index, position)
        self.space.live.resize(narrow)
        while rank <= beam and not self.rules.empty():
            best, made = self.rules.pop(), self.finished.size()
            self.build_rule(best.what, best.which, beam if beam == SIZE_MAX else beam // rank)
            rank += self.finished.size() > made
        self.space.has_pruned |= not self.rules.empty()
        return 0

    cdef int keep_best(self, size_t beam) except -1 nogil:
        cdef Finished* edge
        cdef size_t index
        stable_sort(self.finished.begin(), self.finished.end(), &finished_comes_first)
        for index in range(min(beam, self.finished.size())):
            edge = &self.finished[index]
            add_to_beam(self.space, edge.backpointer, edge.state, edge.outcome, edge.tails)
        self.space.has_pruned |= self.finished.size() > beam
        return 0

    cdef void trim(self, Range* hypotheses, size_t beam) noexcept nogil:
        """The wide edges and the narrow ones have each had a whole beam, but a cell keeps one."""
        if hypotheses.end - hypotheses.begin > beam:
            hypotheses.end = hypotheses.begin + beam
            self.space.has_pruned = True

    cdef int build_rule(self, Index bundle, Index position, size_t beam) except -1 nogil:
        cdef ScoredRule rule = self.space.rules.sorted[position]
        cdef const Piece* piece = pieces_of(self.space.rules, position)
        cdef Range tokens = self.space.graph.table.rules[rule.rule].tokens
        cdef Backpointer way = make_backpointer(rule.score, NONE, self.space.cell, 0, NO_RUN)
        cdef Range child
        way.run = self.next_run(&tokens.begin, tokens.end)
        self.space.beams.begin(1, recombine=False)
        self.space.beams.add(way, piece.words, NO_FEATURE_STATE, NULL)
        way.arity = 2
        while piece.child != NONE:
            child = self.space.beam_of[child_cell(self.space.graph, bundle, piece.child)]
            piece += 1
            way.run = self.next_run(&tokens.begin, tokens.end)
            way.rule = rule.rule if piece.child == NONE else NONE
            self.extend(self.space.beams.finish(), child, piece.words, way, beam)
        return 0

    cdef Py_ssize_t next_run(self, Index* token, Index end) except -1 nogil:
        """Takes a rule's words up to its next gap, and moves past that."""
        cdef Index begin = token[0]
        while token[0] < end and not is_gap(self.space.graph.table.tokens[token[0]]):
            token[0] += 1
        token[0] += 1
        return self.space.beams.add_run(
            self.space.graph.table.tokens.data() + begin, token[0] - 1 - begin
        )

    cdef int extend(
        self, Range before, Range child, State words, Backpointer way, size_t beam
    ) except -1 nogil:
        """Begins the beam of the next piece: one of `before`, one of `child`, and some words."""
        cdef size_t pops = 0
        cdef HeapItem best
        cdef Index[2] tails
        self.space.beams.begin(beam, self.space.recombine)
        self.pairs.items.clear()
        self.push_pair(before.begin, child.begin, words)
        while pops < beam and not self.pairs.empty():
            best = self.pairs.pop()
            tails[0], tails[1] = best.what, best.which
            pops += self.keep_pair(tails, words, way)
            if best.which + 1 < child.end:
                self.push_pair(best.what, best.which + 1, words)
            if best.which == child.begin and best.what + 1 < before.end:
                self.push_pair(best.what + 1, best.which, words)
        self.space.has_pruned |= not self.pairs.empty()
        return 0

    cdef double join_pair(self, const Index* tails, State words, State* state) except? -1 nogil:
        cdef const Hypothesis* before = &self.space.beams.hypotheses[tails[0]]
        cdef const Hypothesis* child = &self.space.beams.hypotheses[tails[1]]
        cdef double correction = 0
        state[0] = before.state
        join(self.space.scorer, state, child.state, &correction)
        join(self.space.scorer, state, words, &correction)
        return before.score + child.score + self.space.rules.computed.language_model * correction

    cdef int push_pair(self, Index before, Index child, State words) except -1 nogil:
        cdef Index[2] tails = [before, child]
        cdef State state
        self.space.interrupts.tick()
        return self.pairs.push(self.join_pair(tails, words, &state), before, child)

    cdef bint keep_pair(
        self, const Index* tails, State words, Backpointer way
    ) except -1 nogil:
        """False if a feature rejects it."""
        cdef const Hypothesis* hypotheses = self.space.beams.hypotheses.data()
        cdef Finished edge
        cdef Index feature_state = NO_FEATURE_STATE
        edge.backpointer, edge.outcome = way, NONE
        edge.tails[0], edge.tails[1] = tails[0], tails[1]
        edge.backpointer.score = self.join_pair(tails, words, &edge.state)
        if way.rule == NONE:
            if self.space.features is not None:  # They will want each child's state.
                feature_state = self.feature_states.setdefault(
                    hypotheses[tails[0]].feature_state,
                    hypotheses[tails[1]].feature_state,
                    self.feature_states.count + 1,
                )
            self.space.beams.add(edge.backpointer, edge.state, feature_state, tails)
            return True
        if self.space.features is not None:
            edge.outcome = self.space.apply_features(&edge.backpointer, tails)
            if edge.outcome == REJECTED:
                return False
        self.finished.push_back(edge)
        return True


cdef inline bool finished_comes_first(const Finished& one, const Finished& other) noexcept nogil:
    return one.backpointer.score > other.backpointer.score
