"""Writes all that a search has found as a graph, with a cell for each hypothesis.

An edge that was built in pieces is put together again, once for each way through them. Only where
those ways would multiply does a piece become a cell of its own.
"""

cimport cython
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Range, text_of
from ..forest cimport OWN_TABLE, Graph, Outline, RuleCopier, RuleTable, Token, child_of, gap_token
from ..forest cimport is_gap

from lmsearch._fast.forest import PIECE_LABEL

cdef enum:
    MOST_WAYS = 16  # Through a piece that has passed more than USUAL_GAPS.

cdef struct Written:
    bint is_seen, is_child, is_piece
    Index gaps  # That a piece has passed.
    double ways
    Index cell  # NONE unless it has one.


def write_rescored(Tallier tallier not None, LazyBeams lazy_beams not None, Index goal, columns):
    """`columns` has the feature that each place in a tally adds to, or None, and the factor."""
    cdef RescoredWriter writer = RescoredWriter(tallier, goal, columns)
    cdef Index hypothesis
    for hypothesis in writer.tails_first(lazy_beams):
        writer.write(hypothesis)
    return writer.graph


@cython.final
cdef class RescoredWriter:
    cdef Tallier tallier
    cdef Space space
    cdef Beams beams
    cdef Index goal
    cdef Graph graph
    cdef RuleCopier copier  # It is made once the beams are all written.
    cdef vector[Index] column_features
    cdef vector[double] factors
    cdef vector[Written] written  # By hypothesis.
    cdef vector[double] tallies  # By backpointer.
    cdef vector[Index] chain  # The backpointers of the edge in hand, from its end to its start.
    cdef vector[Token] tokens, target
    cdef vector[Index] children, ordered
    cdef vector[double] sums  # By the graph's feature.

    def __cinit__(self, Tallier tallier, Index goal, columns):
        self.tallier, self.space, self.beams = tallier, tallier.space, tallier.space.beams
        self.goal, self.graph = goal, Graph()
        self.beams.hypotheses.at(goal)
        for name, factor in columns:
            number = NONE if name is None else self.graph.table.feature_names.add(text_of(name))
            self.column_features.push_back(number)
            self.factors.push_back(factor)

    cdef vector[Index] tails_first(self, LazyBeams lazy_beams) except *:
        """The hypotheses that lead to the goal."""
        cdef vector[Request] waiting  # A rank of 1 means that the tails have had their turn.
        cdef vector[Index] order
        cdef Request next
        waiting.push_back(Request(self.goal, 0))
        while not waiting.empty():
            self.space.interrupts.tick()
            next = waiting.back()
            waiting.pop_back()
            self.written.resize(self.beams.hypotheses.size())
            if next.rank:
                order.push_back(next.hypothesis)
            elif not self.written[next.hypothesis].is_seen:
                self.written[next.hypothesis].is_seen = True
                lazy_beams.write(next.hypothesis)
                waiting.push_back(Request(next.hypothesis, 1))
                self.await_tails(next.hypothesis, waiting)
        self.tallies.resize(self.beams.backpointers.size() * self.tallier.width)
        self.copier = RuleCopier(Outline(self.space.graph, 0), self.graph)
        return order

    cdef int await_tails(self, Index hypothesis, vector[Request]& waiting) except -1:
        cdef Index position, index = self.beams.hypotheses[hypothesis].backpointers
        cdef Backpointer way
        self.written.resize(self.beams.hypotheses.size())
        while index != NONE:
            way = self.beams.backpointers[index]
            for position in range(way.tails, way.tails + way.arity):
                waiting.push_back(Request(self.beams.tails[position], 0))
                self.written[self.beams.tails[position]].is_child |= hypothesis != self.goal
            index = way.next
        return 0

    cdef int write(self, Index hypothesis) except -1:
        cdef Index below, index = self.beams.hypotheses[hypothesis].backpointers
        cdef Written* own = &self.written[hypothesis]
        cdef bint is_goal = hypothesis == self.goal
        own.cell, own.is_piece = NONE, self.beams.backpointers[index].rule == NONE and not is_goal
        while index != NONE:
            self.space.interrupts.tick()
            self.tallier.tally(
                hypothesis, index, is_goal, &self.tallies[index * self.tallier.width]
            )
            below, own.gaps = self.unfolded_tail(index), self.beams.backpointers[index].arity
            own.gaps += 0 if below == NONE else self.written[below].gaps - 1
            own.ways += 1 if below == NONE else self.written[below].ways
            index = self.beams.backpointers[index].next
        if own.is_piece and (own.gaps <= USUAL_GAPS or own.ways <= MOST_WAYS):
            return 0
        if is_goal or own.is_child:
            own.cell = self.write_cell(hypothesis)
        return 0

    cdef Index first_tail(self, Index backpointer) noexcept:
        cdef const Backpointer* way = &self.beams.backpointers[backpointer]
        return self.beams.tails[way.tails] if way.arity else NONE

    cdef Index unfolded_tail(self, Index backpointer) noexcept:
        """The piece before it, unless there is none or that has a cell."""
        cdef Index tail = self.first_tail(backpointer)
        if tail != NONE and self.written[tail].is_piece and self.written[tail].cell == NONE:
            return tail
        return NONE

    cdef Py_ssize_t write_cell(self, Index hypothesis) except -1:
        """The goal takes over the edges of its tails, so that it adds no step to a derivation."""
        cdef Index below, named = NONE
        self.chain.assign(1, self.beams.hypotheses[hypothesis].backpointers)
        while not self.chain.empty():
            self.space.interrupts.tick()
            below = self.unfolded_tail(self.chain.back())
            if hypothesis == self.goal and self.chain.size() == 1:
                below = self.first_tail(self.chain.back())
            if below != NONE:
                self.chain.push_back(self.beams.hypotheses[below].backpointers)
                continue
            named = self.chain[hypothesis == self.goal]
            self.write_edge(self.beams.backpointers[named].rule, hypothesis == self.goal)
            self.next_chain()
        if self.written[hypothesis].is_piece:
            return self.graph.finish_cell(
                self.graph.labels.add(text_of(PIECE_LABEL)), Range(NONE, NONE)
            )
        return self.copier.finish_cell(self.beams.backpointers[named].cell)

    cdef void next_chain(self) noexcept:
        """Moves the earliest link that has an alternative on to it, and drops those before."""
        cdef Index other
        while not self.chain.empty():
            other = self.beams.backpointers[self.chain.back()].next
            if other != NONE:
                self.chain[self.chain.size() - 1] = other
                return
            self.chain.pop_back()

    cdef int write_edge(self, Index rule, bint is_root) except -1:
        cdef RuleTable source = self.space.graph.table, table = self.graph.table
        cdef Index tail = self.first_tail(self.chain.back())
        cdef Token token
        self.spell_chain()
        if rule == NONE:
            table.begin()
        else:
            table.copy_draft(source, rule, &self.copier.renumberings[OWN_TABLE])
        if rule != NONE and (tail == NONE or not self.written[tail].is_piece):
            self.order_children()
        else:
            table.cut_draft()
            for token in self.target:
                table.tokens.push_back(
                    token if is_gap(token) else self.copier.copy_token(token, OWN_TABLE)
                )
        self.put_features(is_root)
        cdef Index copy = table.finish(0 if rule == NONE else source.rules[rule].score)
        if rule in source.payloads:
            table.set_payload(copy, source.payloads[rule])
        return self.graph.add_bundle(
            Range(copy, copy + 1), self.children.data(), self.children.size()
        )

    cdef int spell_chain(self) except -1:
        """Sets `target`, and `children` in its order."""
        cdef const Backpointer* way
        cdef size_t link
        cdef Token token
        self.target.clear()
        self.children.clear()
        for link in reversed(range(self.chain.size())):
            way = &self.beams.backpointers[self.chain[link]]
            spell_backpointer(self.space, way, &self.tokens)
            for token in self.tokens:
                if not is_gap(token):
                    self.target.push_back(token)
                elif child_of(token) or link + 1 == self.chain.size():  # Else the next link is it.
                    self.target.push_back(gap_token(self.children.size()))
                    self.children.push_back(
                        self.written[self.beams.tails[way.tails + child_of(token)]].cell
                    )
        return 0

    cdef int order_children(self) except -1:
        """As the gaps of the table's draft number them."""
        cdef RuleTable table = self.graph.table
        cdef size_t position, gaps = 0
        self.ordered.resize(self.children.size())
        for position in range(table.draft.tokens.begin, table.tokens.size()):
            if is_gap(table.tokens[position]):
                self.ordered[child_of(table.tokens[position])] = self.children[gaps]
                gaps += 1
        self.children.swap(self.ordered)
        return 0

    cdef int put_features(self, bint is_root) except -1:
        """The root's edges name every computed feature, so that a derivation does even at 0."""
        cdef size_t column, width = self.tallier.width
        cdef Index index
        self.sums.assign(self.column_features.size(), 0)
        for index in self.chain:
            for column in range(width):
                self.sums[column] += self.tallies[index * width + column]
            if self.space.features is not None:
                self.put_outcome(index)
        for column in range(self.sums.size()):
            if self.column_features[column] == NONE:
                continue
            if is_root or self.sums[column] * self.factors[column]:
                self.graph.table.feature_numbers.push_back(self.column_features[column])
                self.graph.table.feature_values.push_back(self.sums[column] * self.factors[column])
        return 0

    cdef int put_outcome(self, Index backpointer) except -1:
        cdef FeatureValues values = self.space.features.values
        cdef Index position
        if backpointer >= self.beams.outcomes.size() or self.beams.outcomes[backpointer] == NONE:
            return 0
        cdef Range own = self.space.features.outcomes[self.beams.outcomes[backpointer]].values
        for position in range(own.begin, own.end):
            name = values.names[values.all[position].name]
            self.graph.table.put_feature(text_of(name), values.all[position].value)
        return 0
