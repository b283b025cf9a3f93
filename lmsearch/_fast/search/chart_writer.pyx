"""Writes the items that lead to a whole sentence as hypotheses, for k-best lists to be made from.

An item is a piece of an edge, and scores what it has gained since its call began.
"""

cimport cython
from libc.math cimport INFINITY
from libcpp.vector cimport vector

from ..core cimport NONE, Index, PairMap, as_index
from ..forest cimport RuleCopier, Token, origin_of
from ..lm cimport empty_state


@cython.final
@cython.internal
cdef class ChartWriter:
    cdef EarleyChart chart
    cdef TargetTrie trie
    cdef Beams beams
    cdef RuleCopier copier
    cdef vector[Index] hypothesis_of  # By item; NONE if it leads nowhere.
    cdef vector[Index] unwritten
    cdef PairMap copies  # By node: its token's run, or its edge's rule.
    cdef PairMap cells  # By the outline's cell.

    def __cinit__(self, EarleyChart chart, Space space):
        self.chart, self.trie, self.beams = chart, chart.trie, space.beams
        self.copier = RuleCopier(self.trie.outline, space.graph)
        self.copies.reset(0)
        self.cells.reset(0)

    cdef Py_ssize_t write(self) except -1 nogil:
        cdef Index sentences = self.add_hypothesis()
        cdef Index tail, item
        cdef Goal goal
        self.hypothesis_of.resize(self.chart.items.size(), NONE)
        for goal in self.chart.goals:
            tail = self.hypothesis(goal.item)
            self.beams.attach(sentences, make_backpointer(goal.score, NONE, NONE, 1, NO_RUN), &tail)
        while not self.unwritten.empty():
            item = self.unwritten.back()
            self.unwritten.pop_back()
            self.write_links(item)
        self.beams.pops = self.chart.links.size()
        self.beams.recombinations = self.chart.links.size() - self.chart.items.size()
        return sentences

    cdef Py_ssize_t add_hypothesis(self) except -1 nogil:
        self.beams.hypotheses.push_back(Hypothesis(-INFINITY, empty_state(), 0, NONE))
        return as_index(self.beams.hypotheses.size() - 1)

    cdef Py_ssize_t hypothesis(self, Index item) except -1 nogil:
        if self.hypothesis_of[item] == NONE:
            self.hypothesis_of[item] = self.add_hypothesis()
            self.unwritten.push_back(item)
        return self.hypothesis_of[item]

    cdef int write_links(self, Index number) except -1 nogil:
        cdef Item item = self.chart.items[number]
        cdef Call call = self.chart.calls[item.call]
        cdef Index index = item.links
        cdef Backpointer way
        cdef Index[2] tails
        cdef Link link
        while index != NONE:
            self.chart.interrupts.tick()
            link = self.chart.links[index]
            way = make_backpointer(link.forward - call.forward, NONE, NONE, 0, NO_RUN)
            if link.before != NONE:
                tails[0], way.arity = self.hypothesis(link.before), 1
            if item.node == NONE:
                way.rule, way.cell = self.rule_at(link.by), self.cell_for(call.cell)
            elif link.by == NONE:
                way.run = self.run_at(item.node)
            else:
                tails[way.arity] = self.hypothesis(link.by)
                way.arity += 1
            self.beams.attach(self.hypothesis_of[number], way, tails)
            index = link.next
        return 0

    cdef Py_ssize_t rule_at(self, Index end) except -1 nogil:
        cdef TargetEdge edge = self.trie.edges[self.trie.nodes[end].symbol]
        if self.copies.get(0, end) == NONE:
            self.copies.setdefault(
                0, end, self.copier.copy_rule(edge.rule, origin_of(self.trie.outline, edge.bundle))
            )
        return self.copies.get(0, end)

    cdef Py_ssize_t run_at(self, Index node) except -1 nogil:
        cdef Token token
        if self.trie.nodes[node].symbol == SILENT:
            return NO_RUN
        if self.copies.get(0, node) == NONE:
            token = self.copier.copy_token(
                self.trie.origins[node].token, self.trie.origins[node].table
            )
            self.copies.setdefault(0, node, self.beams.add_run(&token, 1))
        return self.copies.get(0, node)

    cdef Py_ssize_t cell_for(self, Index cell) except -1 nogil:
        """One with the same label and span, and no edges."""
        if self.cells.get(0, cell) == NONE:
            self.cells.setdefault(0, cell, self.copier.finish_cell(cell))
        return self.cells.get(0, cell)
