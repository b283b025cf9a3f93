"""Parses a lattice with a grammar's source sides, by CKY+ (Chappelier and Rajman, 1998).

The spans that end at a node are parsed shortest first. A finished span's constituents fill the
gaps of the items that end where it starts, and the longer items wait for their own spans.
"""

cimport cython

from ..core cimport NONE

from lmsearch.errors import LimitError

cdef enum:
    MAX_ITEMS = 50_000_000


@cython.final
cdef class ParseChart(SpanMatches):
    cdef Py_ssize_t parse(self) except -1 nogil:
        """The goal's constituent over the whole lattice, or NONE."""
        cdef Index end, arc, first_open
        cdef size_t index
        cdef Range arcs
        self.waiting.resize(self.source.nodes.size(), NONE)
        self.first_arcs.resize(self.source.nodes.size(), NONE)
        self.next_arcs.resize(self.source.arcs.size())
        for end in range(self.source.nodes.size()):
            arcs, first_open = self.source.nodes[end].arcs, self.open_items.size()
            self.current.end = end
            self.near.advance(
                self.source.arcs.data() + arcs.begin, arcs.end - arcs.begin, self.source.max_span
            )
            self.check_size(self.near.near.size())
            self.chain_arcs(arcs)
            for arc in range(arcs.begin, arcs.end):
                self.read_arc(arc)
            for index in reversed(range(self.near.starts.size())):
                self.parse_span(self.near.starts[index])
            if end and not self.near.is_near(0):
                self.parse_span(0)
            self.open_at.push_back(Range(first_open, self.open_items.size()))
        return self.find_goal()

    cdef Index find_goal(self) noexcept nogil:
        """If any label will do, one constituent takes the matches of all."""
        cdef Index label = self.source.goal
        cdef Index goal = NONE if label == NONE else find_constituent(self, label)
        cdef Index other, last
        if not self.source.takes_any_goal:
            return goal
        for other in range(self.first_constituent, self.constituents.size()):
            if goal == NONE:
                goal = other
            elif other != goal:
                last = self.constituents[other].matches
                while self.matches[last].next != NONE:
                    last = self.matches[last].next
                self.matches[last].next = self.constituents[goal].matches
                self.constituents[goal].matches = self.constituents[other].matches
        return goal

    cdef void chain_arcs(self, Range arcs) noexcept nogil:
        """So that a span looks at its own arcs alone, however many end at its node."""
        cdef size_t arc
        for arc in reversed(range(arcs.begin, arcs.end)):
            self.next_arcs[arc] = self.first_arcs[self.source.arcs[arc].start]
            self.first_arcs[self.source.arcs[arc].start] = arc

    cdef int read_arc(self, Index arc) except -1 nogil:
        cdef Index start = self.source.arcs[arc].start
        cdef Index position, item, layer, node, word
        for layer in range(self.source.layers.size()):
            word = word_on(self.source, arc, layer)
            if word != NONE:
                self.start_items(layer, start, word_symbol(word), arc)
        for position in range(self.open_at[start].begin, self.open_at[start].end):
            self.interrupts.tick()
            item = self.open_items[position]
            layer = self.items[item].layer
            word = word_on(self.source, arc, layer)
            if word != NONE and self.can_grow(item):
                node = self.layers[layer].branches.get(self.items[item].node, word_symbol(word))
                self.add_item(layer, node, self.items[item].start, item, arc)
        return 0

    cdef int parse_span(self, Index start) except -1 nogil:
        cdef Index filler = self.constituents.size()
        cdef Index position, layer
        self.interrupts.tick()
        self.current.begin = start
        self.first_constituent = filler
        self.complete_waiting()
        self.pass_words_through()
        self.keep_best_labels()
        while filler < self.constituents.size():  # Unary rules add to these as it goes.
            for layer in range(self.source.layers.size()):
                self.start_items(
                    layer, start, label_symbol(self.constituents[filler].label), filler
                )
            self.complete_waiting()
            filler += 1
        if filler > self.first_constituent:
            for position in range(self.open_at[start].begin, self.open_at[start].end):
                if self.can_grow(self.open_items[position]):
                    self.fill_gaps(self.open_items[position])
        return 0

    cdef int complete_waiting(self) except -1 nogil:
        cdef Index item = self.waiting[self.current.begin]
        self.waiting[self.current.begin] = NONE
        while item != NONE:
            self.complete(item)
            item = self.items[item].next
        return 0

    cdef int pass_words_through(self) except -1 nogil:
        cdef bint is_covered = self.constituents.size() > self.first_constituent
        cdef Index arc = self.first_arcs[self.current.begin]
        cdef const Copy* copy
        cdef Index index
        self.first_arcs[self.current.begin] = NONE
        while arc != NONE:
            if self.source.copies_known_words or not is_covered or not self.has_rule_for(arc):
                for index in range(
                    self.source.arcs[arc].copies.begin, self.source.arcs[arc].copies.end
                ):
                    copy = &self.source.copies[index]
                    self.add_match(copy.label, NONE, index, copy.estimate)
            arc = self.next_arcs[arc]
        return 0

    cdef bint has_rule_for(self, Index arc) noexcept nogil:
        """Whether some rule's source side is the arc's word alone."""
        cdef Index layer, node, word
        for layer in range(self.source.layers.size()):
            word = word_on(self.source, arc, layer)
            node = self.layers[layer].branches.get(MAIN_ROOT, word_symbol(word))
            if node != NONE and self.layers[layer].nodes[node].groups != NONE:
                return True
        return False

    cdef int fill_gaps(self, Index item) except -1 nogil:
        """Goes through the item's gaps or the span's labels, whichever are fewer."""
        cdef Item parent = self.items[item]
        cdef const Layer* layer = &self.layers[parent.layer]
        cdef Index node = layer.nodes[parent.node].gap_child
        cdef size_t labels = self.constituents.size() - self.first_constituent
        cdef Index filler
        self.interrupts.tick()
        if layer.nodes[parent.node].gap_children > labels:
            for filler in range(self.first_constituent, self.constituents.size()):
                node = layer.branches.get(
                    parent.node, label_symbol(self.constituents[filler].label)
                )
                self.add_item(parent.layer, node, parent.start, item, filler)
            return 0
        while node != NONE:
            filler = find_constituent(self, label_of(layer.nodes[node].symbol))
            if filler != NONE:
                self.add_item(parent.layer, node, parent.start, item, filler)
            node = layer.nodes[node].gap_sibling
        return 0

    cdef int start_items(
        self, Index layer, Index start, Symbol symbol, Index filler
    ) except -1 nogil:
        """Starts on a word or constituent that is the whole span."""
        cdef const Layer* rules = &self.layers[layer]
        if not self.source.limits_unary or self.near.distances[start] <= rules.max_span:
            self.add_item(layer, rules.branches.get(MAIN_ROOT, symbol), start, NONE, filler)
        if start == 0:
            self.add_item(layer, rules.branches.get(rules.glue_root, symbol), start, NONE, filler)
        return 0

    cdef bint can_grow(self, Index item) noexcept nogil:
        cdef Index span = self.near.distances[self.items[item].start]
        return span <= self.layers[self.items[item].layer].max_span or node_of(self, item).is_glue

    cdef int add_item(
        self, Index layer, Index node, Index start, Index previous, Index filler
    ) except -1 nogil:
        if node == NONE:
            return 0
        cdef const TrieNode* reached = &self.layers[layer].nodes[node]
        cdef Index item = self.items.size()
        cdef float score = 0 if previous == NONE else self.items[previous].score
        self.check_size(max(item, self.matches.size()))
        if is_label(reached.symbol):
            score += self.constituents[filler].score
        self.items.push_back(Item(layer, node, start, previous, filler, self.waiting[start], score))
        if reached.groups != NONE:
            self.waiting[start] = item
        if reached.continues:
            self.open_items.push_back(item)
        return 0

    cdef inline int check_size(self, size_t items) except -1 nogil:
        if items >= MAX_ITEMS:
            with gil:
                raise LimitError(f"the parse has over {MAX_ITEMS:,} items; lower the span limit")
        return 0
