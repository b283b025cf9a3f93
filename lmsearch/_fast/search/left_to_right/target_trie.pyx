"""Each cell's edges as a trie over their target sides, built only as far as search looks.

The edges `the [3]` (deficit 0), `the [5] s` (deficit 1) and `a [3]` (deficit 2) give

    root ─┬─ the 0 ─┬─ [3] 0 ── end 0
          │         └─ [5] 1 ── s 1 ── end 1
          └─ a 2 ───── [3] 2 ── end 2

Edges are read in bands of deficits, and wait at a node until search reaches it and *splits* it.
A later band is worse than all before it, so its children go at the ends of their lists.
"""

cimport cython
from libc.math cimport INFINITY
from libcpp cimport bool
from libcpp.algorithm cimport sort

from ..core cimport NONE, Range, append, as_index, leave_spare, prefetch, take_spare
from ..forest cimport ScoredRule, child_cell, child_of, is_gap, origin_of, ranked_rules


@cython.final
cdef class TargetTrie:
    def __cinit__(self, Deficits inside not None, NextTokens tokens not None):
        cdef size_t cells = inside.inside.size()
        self.outline, self.inside, self.tokens = inside.outline, inside, tokens
        take_spare(self.nodes)
        take_spare(self.edges)
        self.nodes.resize(cells, make_node(0, NONE, 0))
        self.unread_deficit.resize(cells, 0)
        self.by_cell.resize(cells, Branch(NONE, NONE))
        self.rules_read.resize(inside.of_bundle.size())

    def __dealloc__(self):
        leave_spare(self.nodes)
        leave_spare(self.edges)

    cdef int read_edges(self, Index cell, double most_deficit) except -1 nogil:
        """Takes a band of edges, as deep as the trie has been split."""
        cdef Range bundles = self.outline.graph.cells[cell].bundles
        cdef double unread = INFINITY
        cdef Index bundle, node
        for bundle in range(bundles.begin, bundles.end):
            if self.inside.of_bundle[bundle] > -INFINITY:
                unread = min(unread, self.read_bundle(cell, bundle, most_deficit))
        self.unread_deficit[cell] = unread
        self.split(cell)
        while not self.stale.empty():
            node = self.stale.back()
            self.stale.pop_back()
            self.split(node)
        return 0

    cdef inline double read_bundle(
        self, Index cell, Index bundle, double most_deficit
    ) except? -1 nogil:
        """Returns the deficit of the best edge that it leaves."""
        cdef Range rules = self.outline.graph.bundles[bundle].rules
        cdef Index table = origin_of(self.outline, bundle).table
        cdef const ScoredRule* ranked = ranked_rules(self.inside, table) + rules.begin
        cdef const TargetSymbol* symbols = (
            (<WordEstimates>self.inside.rankings[table]).symbols.data()
        )
        cdef double behind = self.inside.inside[cell] - self.inside.of_bundle[bundle]
        cdef Index* first = &self.nodes[cell].unsplit
        cdef double deficit
        cdef Index rank
        as_index(self.edges.size() + (rules.end - rules.begin))
        for rank in range(self.rules_read[bundle], rules.end - rules.begin):
            deficit = behind + (ranked[0].score - ranked[rank].score)
            if deficit > most_deficit:
                self.rules_read[bundle] = rank
                return deficit
            prefetch(symbols + ranked[rank].pieces)
            append(
                self.edges,
                TargetEdge(deficit, symbols + ranked[rank].pieces, bundle, first[0])
            )
            first[0] = self.edges.size() - 1
        self.rules_read[bundle] = rules.end - rules.begin
        return INFINITY

    cdef int split(self, Index node) except -1 nogil:
        """Hands the edges that wait at a node to its children."""
        cdef Index edge = self.nodes[node].unsplit
        cdef Index[LEADS] last
        cdef Index child, following
        cdef int lead
        for lead in range(<int>LEADS):
            last[lead], child = NONE, self.nodes[node].children[lead]
            while child != NONE:
                if lead == BY_TOKEN:
                    self.by_token[self.nodes[child].symbol] = Branch(node, child)
                elif lead == BY_CELL:
                    self.by_cell[self.nodes[child].symbol] = Branch(node, child)
                last[lead], child = child, self.nodes[child].sibling
        as_index(self.nodes.size() + self.edges.size())  # An edge adds at most one node.
        self.interrupts.tick()
        self.nodes[node].unsplit = NONE
        self.new_children.clear()
        while edge != NONE:
            following = self.edges[edge].next
            self.pass_down(node, edge)
            edge = following
        self.list_new_children(node, last)
        return 0

    cdef inline int pass_down(self, Index node, Index number) except -1 nogil:
        cdef TargetEdge* edge = &self.edges[number]
        cdef const TargetSymbol* symbol = edge.rest
        cdef TargetNode* child
        cdef Branch* branch
        cdef Index key
        if symbol.token == END_TOKEN:
            key = self.add_node(BY_END, number, 0)
            self.nodes[key].deficit = edge.deficit
            return 0
        if is_gap(symbol.token):
            key = child_cell(self.outline.graph, edge.bundle, child_of(symbol.token))
            branch = &self.by_cell[key]
        else:
            key = token_number(self.tokens, origin_of(self.outline, edge.bundle).table, symbol)
            if key == self.by_token.size():
                self.by_token.push_back(Branch(NONE, NONE))
            branch = &self.by_token[key]
        if branch.parent != node:
            branch.parent = node
            branch.child = self.add_node(
                BY_CELL if is_gap(symbol.token) else BY_TOKEN, key, symbol.estimate
            )
        elif self.nodes[branch.child].unsplit == NONE:
            self.stale.push_back(branch.child)
        child = &self.nodes[branch.child]
        child.deficit = min(child.deficit, edge.deficit)
        edge.rest += 1
        edge.next, child.unsplit = child.unsplit, number
        return 0

    cdef inline Py_ssize_t add_node(self, Lead lead, Index symbol, float estimate) except -1 nogil:
        cdef Index number = self.nodes.size()
        append(self.nodes, make_node(INFINITY, symbol, estimate))
        append(self.new_children, HeapItem(0, lead, number))
        return number

    cdef inline void list_new_children(self, Index node, Index* last) noexcept nogil:
        """Puts them in order after the `last` of each kind."""
        cdef TargetNode* nodes = self.nodes.data()
        cdef HeapItem child
        cdef size_t i
        for i in range(self.new_children.size()):
            self.new_children[i].score = nodes[self.new_children[i].which].deficit
        if self.new_children.size() > 1:
            sort(self.new_children.begin(), self.new_children.end(), &child_comes_first)
        for child in self.new_children:
            if last[child.what] == NONE:
                nodes[node].children[child.what] = child.which
            else:
                nodes[last[child.what]].sibling = child.which
            last[child.what] = child.which


cdef inline TargetNode make_node(double deficit, Index symbol, float estimate) noexcept nogil:
    cdef TargetNode node
    cdef int lead
    node.deficit, node.estimate, node.symbol, node.best_forward = deficit, estimate, symbol, 0
    node.sibling = node.unsplit = node.first_item = NONE
    for lead in range(<int>LEADS):
        node.children[lead] = NONE
    return node


cdef inline bool child_comes_first(const HeapItem& one, const HeapItem& other) noexcept nogil:
    return one.score < other.score or (one.score == other.score and one.which < other.which)
