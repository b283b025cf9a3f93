"""Writes the chart's items as hypotheses, each when a k-best list first comes to it.

An item is a piece of an edge, and scores what it has gained since its call began.
"""

cimport cython
from libc.math cimport INFINITY
from libcpp.vector cimport vector

from ..core cimport NONE, Index, PairMap, as_index
from ..forest cimport Origin, RuleCopier, Token, origin_of
from ..lm cimport empty_state

cdef enum:
    BY_NODE
    BY_EDGE

# Where a backpointer starts: after an item or, if that is NONE, at the start of a call.
cdef struct Start:
    Index item
    Index call


@cython.final
cdef class ChartWriter(LazyBeams):
    cdef EarleyChart chart
    cdef TargetTrie trie
    cdef Space space
    cdef Beams beams
    cdef RuleCopier copier
    cdef readonly object sentences  # The hypothesis for all that was found, or None.
    cdef PairMap hypothesis_of  # By item.
    cdef vector[Index] unwritten  # By hypothesis: its item, or NONE once it has its backpointers.
    cdef PairMap copies  # A node's run of one token, or an edge's rule.
    cdef PairMap cells  # By the outline's cell.
    cdef vector[Start] starts  # By backpointer.

    def __cinit__(self, EarleyChart chart not None, Space space not None):
        cdef Backpointer way
        cdef Index tail
        cdef Goal goal
        self.chart, self.trie, self.space, self.beams = chart, chart.trie, space, space.beams
        self.copier = RuleCopier(self.trie.outline, space.graph)
        self.hypothesis_of.reset(chart.goals.size())
        self.copies.reset(0)
        self.cells.reset(0)
        self.sentences = None if chart.goals.empty() else self.add_hypothesis(NONE)
        for goal in chart.goals:
            tail = self.hypothesis(goal.item)
            way = make_backpointer(goal.score, NONE, NONE, 1, NO_RUN)
            self.beams.attach(self.sentences, way, &tail)
            self.beams.note_outcome(goal.outcome)
            self.note_start(goal.item, NONE)
        self.beams.pops = chart.links.size()
        self.beams.recombinations = chart.links.size() - chart.items.size()

    cdef int write(self, Index hypothesis) except -1:
        if self.unwritten[hypothesis] != NONE:
            self.beams.hypotheses[hypothesis].backpointers = NONE  # An error may have left some.
            self.write_links(hypothesis)
            self.space.catch_up()
            self.unwritten[hypothesis] = NONE
        return 0

    cdef Py_ssize_t add_hypothesis(self, Index item) except -1 nogil:
        cdef Index number = as_index(self.unwritten.size())
        self.beams.hypotheses.resize(number + 1, Hypothesis(-INFINITY, empty_state(), 0, NONE))
        self.unwritten.push_back(item)
        return number

    cdef Py_ssize_t hypothesis(self, Index item) except -1 nogil:
        if self.hypothesis_of.get(0, item) == NONE:
            self.hypothesis_of.setdefault(0, item, self.add_hypothesis(item))
        return self.hypothesis_of.get(0, item)

    cdef int write_links(self, Index hypothesis) except -1 nogil:
        cdef Item item = self.chart.items[self.unwritten[hypothesis]]
        cdef Call call = self.chart.calls[item.call]
        cdef Index index = item.links
        cdef Backpointer way
        cdef Index[2] tails
        cdef Link link
        while index != NONE:
            link = self.chart.links[index]
            way = make_backpointer(link.score - call.score, NONE, NONE, 0, NO_RUN)
            if link.before != NONE:
                tails[0], way.arity = self.hypothesis(link.before), 1
            if item.node == NONE:
                way.rule, way.cell = self.rule_at(link.by), self.cell_for(call.cell)
            elif link.by == NONE:
                way.run = self.run_at(item.node)
            else:
                tails[way.arity] = self.hypothesis(link.by)
                way.arity += 1
            self.beams.attach(hypothesis, way, tails)
            self.note_start(link.before, item.call)
            if item.node == NONE and self.chart.features is not None:
                self.beams.note_outcome(self.chart.outcomes[index])
            index = link.next
        return 0

    cdef int note_start(self, Index item, Index call) except -1 nogil:
        self.starts.resize(self.beams.backpointers.size() - 1)
        self.starts.push_back(Start(item, call))
        return 0

    cdef Index context_before(self, Index backpointer) noexcept nogil:
        """That of the prefix where it starts, which is the last to begin no later."""
        cdef Start start = self.starts[backpointer]
        cdef const Prefix* prefixes = self.chart.prefixes.data()
        cdef size_t low = 0, high = self.chart.prefixes.size(), middle
        while high - low > 1:
            middle = (low + high) // 2
            if (
                prefixes[middle].first_call <= start.call
                if start.item == NONE
                else prefixes[middle].first_item <= start.item
            ):
                low = middle
            else:
                high = middle
        return prefixes[low].context

    cdef Py_ssize_t rule_at(self, Index end) except -1 nogil:
        cdef TargetEdge edge = self.trie.estimates.edges[end]
        cdef Origin origin = origin_of(self.trie.outline, edge.bundle)
        if self.copies.get(BY_EDGE, end) == NONE:
            self.copies.setdefault(BY_EDGE, end, self.copier.copy_rule(edge.symbols.key, origin))
        return self.copies.get(BY_EDGE, end)

    cdef Py_ssize_t run_at(self, Index node) except -1 nogil:
        cdef Token token = self.trie.nodes[node].symbol >> ADVANCE_BITS
        cdef MetToken spelt = self.trie.tokens.by_number[token]
        if spelt.token == SILENT_TOKEN:
            return NO_RUN
        if self.copies.get(BY_NODE, node) == NONE:
            token = self.copier.copy_token(spelt.token, spelt.table)
            self.copies.setdefault(BY_NODE, node, self.beams.add_run(&token, 1))
        return self.copies.get(BY_NODE, node)

    cdef Py_ssize_t cell_for(self, Index cell) except -1 nogil:
        """One with the same label and span, and no edges."""
        if self.cells.get(0, cell) == NONE:
            self.cells.setdefault(0, cell, self.copier.finish_cell(cell))
        return self.cells.get(0, cell)
