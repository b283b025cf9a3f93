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
        for end in range(self.source.nodes.size()):
            arcs, first_open = self.source.nodes[end].arcs, self.open_items.size()
            self.current.end = end
            self.near.advance(
                self.source.arcs.data() + arcs.begin, arcs.end - arcs.begin, self.source.max_span
            )
            for arc in range(arcs.begin, arcs.end):
                self.read_arc(arc)
            for index in reversed(range(self.near.starts.size())):
                self.parse_span(self.near.starts[index])
            if end and not self.near.is_near(0):
                self.parse_span(0)
            self.open_at.push_back(Range(first_open, self.open_items.size()))
        return NONE if self.source.goal == NONE else find_constituent(self, self.source.goal)

    cdef int read_arc(self, Index index) except -1 nogil:
        cdef Arc arc = self.source.arcs[index]
        cdef Index position, item, layer, node
        cdef Symbol symbol
        for layer in range(self.source.layers.size()):
            if arc.words[layer] != NONE:
                self.start_items(layer, arc.start, word_symbol(arc.words[layer]), index)
        for position in range(self.open_at[arc.start].begin, self.open_at[arc.start].end):
            self.interrupts.tick()
            item = self.open_items[position]
            layer = self.items[item].layer
            if arc.words[layer] != NONE and self.can_grow(item):
                symbol = word_symbol(arc.words[layer])
                node = self.layers[layer].branches.get(self.items[item].node, symbol)
                self.add_item(layer, node, self.items[item].start, item, index)
        return 0

    cdef int parse_span(self, Index start) except -1 nogil:
        cdef Index filler = self.constituents.size()
        cdef Index position, layer
        self.interrupts.tick()
        self.current.begin = start
        self.first_constituent = filler
        self.complete_waiting()
        if self.near.distances[start] == 1:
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
        cdef Range arcs = self.source.nodes[self.current.end].arcs
        cdef bint is_covered = self.constituents.size() > self.first_constituent
        cdef const Arc* arc
        cdef Index index
        for index in range(arcs.begin, arcs.end):
            arc = &self.source.arcs[index]
            if arc.start != self.current.begin or arc.pass_through == NONE:
                continue
            if self.source.pass_known_words or not is_covered or not self.has_rule_for(arc):
                self.add_match(self.source.pass_through_label, NONE, index, 0)
        return 0

    cdef bint has_rule_for(self, const Arc* arc) noexcept nogil:
        """Whether some rule's source side is the arc's word alone."""
        cdef Index layer, node
        for layer in range(self.source.layers.size()):
            node = self.layers[layer].branches.get(MAIN_ROOT, word_symbol(arc.words[layer]))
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
        """Starts on a word or constituent that is the whole span, so unary rules have no limit."""
        cdef const Layer* rules = &self.layers[layer]
        self.add_item(layer, rules.branches.get(MAIN_ROOT, symbol), start, NONE, filler)
        if start == 0:
            self.add_item(layer, rules.branches.get(rules.glue_root, symbol), start, NONE, filler)
        return 0

    cdef bint can_grow(self, Index item) noexcept nogil:
        return self.near.is_near(self.items[item].start) or node_of(self, item).is_glue

    cdef int add_item(
        self, Index layer, Index node, Index start, Index previous, Index filler
    ) except -1 nogil:
        if node == NONE:
            return 0
        cdef const TrieNode* reached = &self.layers[layer].nodes[node]
        cdef Index item = self.items.size()
        cdef float score = 0 if previous == NONE else self.items[previous].score
        if max(item, self.matches.size()) >= MAX_ITEMS:
            with gil:
                raise LimitError(f"the parse has over {MAX_ITEMS:,} items; lower the span limit")
        if is_label(reached.symbol):
            score += self.constituents[filler].score
        self.items.push_back(Item(layer, node, start, previous, filler, self.waiting[start], score))
        if reached.groups != NONE:
            self.waiting[start] = item
        if reached.continues:
            self.open_items.push_back(item)
        return 0
