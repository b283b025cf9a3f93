"""Each cell's edges as a trie over their target sides, built only as far as search looks.

The edges `the [3]` (deficit 0), `the [5] s` (deficit 1) and `a [3]` (deficit 2) give

    root ─┬─ the 0 ─┬─ [3] 0 ── end 0
          │         └─ [5] 1 ── s 1 ── end 1
          └─ a 2 ───── [3] 2 ── end 2

Edges go in best first. So a node has the deficit of the edge that made it, and its children are
in order with no sorting.
"""

cimport cython
from libc.math cimport INFINITY

from ..core cimport NONE, HeapItem, Range, as_index
from ..forest cimport ScoredRule, child_cell, child_of, is_gap, origin_of, ranked_rules

cdef enum:
    EXPECTED_NODES = 2048
    SILENT_KEY = 0  # Those of tokens follow it, and those of cells count down from the top.


@cython.final
cdef class TargetTrie:
    def __cinit__(self, Deficits inside not None, NextTokens tokens not None):
        cdef size_t cell
        self.outline, self.inside, self.tokens = inside.outline, inside, tokens
        self.cells.resize(self.outline.root + 1)
        for cell in range(self.cells.size()):
            self.cells[cell].root = NONE
        self.branches.reset(EXPECTED_NODES)

    cdef Py_ssize_t open(self, Index cell) except -1 nogil:
        """Makes the root of a cell that has a derivation."""
        cdef CellTrie* trie = &self.cells[cell]
        cdef Range bundles = self.outline.graph.cells[cell].bundles
        cdef Index bundle
        for bundle in range(bundles.begin, bundles.end):
            if self.inside.of_bundle[bundle] > -INFINITY:
                trie.unread.push(
                    self.inside.of_bundle[bundle] - self.inside.inside[cell],
                    bundle,
                    self.outline.graph.bundles[bundle].rules.begin,
                )
        trie.next_deficit = 0
        trie.root = self.add_node(NONE, BY_END, 0)
        return trie.root

    cdef int read_next(self, Index cell) except -1 nogil:
        """Puts the cell's next best edge in its trie."""
        cdef CellTrie* trie = &self.cells[cell]
        cdef HeapItem best = trie.unread.pop()
        cdef Index table = origin_of(self.outline, best.what).table
        cdef const ScoredRule* rule = ranked_rules(self.inside, table) + best.which
        cdef TargetEdge edge = TargetEdge(best.what, rule.rule)
        self.interrupts.tick()
        self.insert(<WordEstimates>self.inside.rankings[table], trie.root, edge, -best.score)
        if best.which + 1 < self.outline.graph.bundles[best.what].rules.end:
            trie.unread.push(best.score - (rule.score - rule[1].score), best.what, best.which + 1)
        trie.next_deficit = INFINITY if trie.unread.empty() else -trie.unread.items[0].score
        return 0

    cdef int insert(
        self, WordEstimates estimates, Index node, TargetEdge edge, double deficit
    ) except -1 nogil:
        cdef Range tokens = estimates.table.rules[edge.rule].tokens
        cdef Index table = origin_of(self.outline, edge.bundle).table
        cdef Index position, cell, key
        cdef Token token
        if tokens.begin == tokens.end:  # It takes a step too, so no call can end where it began.
            node = self.follow(node, BY_TOKEN, SILENT_KEY, deficit)
            self.nodes[node].symbol = SILENT
        for position in range(tokens.begin, tokens.end):
            token = estimates.table.tokens[position]
            if is_gap(token):
                cell = child_cell(self.outline.graph, edge.bundle, child_of(token))
                node = self.follow(node, BY_CELL, ~cell, deficit)
                self.nodes[node].symbol = cell
                continue
            key = SILENT_KEY + 1 + self.outline.tables.size() * token + table
            node = self.follow(node, BY_TOKEN, key, deficit)
            if self.nodes[node].symbol == NONE:
                self.nodes[node].symbol = self.tokens.number(estimates.model_words[token])
                self.nodes[node].estimate = estimates.of_token[position]
                self.origins[node].token, self.origins[node].table = token, table
        node = self.add_node(node, BY_END, deficit)
        self.nodes[node].symbol = self.edges.size()
        self.edges.push_back(edge)
        return 0

    cdef Py_ssize_t follow(self, Index node, Lead lead, Index key, double deficit) except -1 nogil:
        """A node's child, whose symbol is NONE if it is new."""
        cdef Index child = self.branches.setdefault(node, key, self.nodes.size())
        if child == self.nodes.size():
            self.add_node(node, lead, deficit)
        return child

    cdef Py_ssize_t add_node(self, Index parent, Lead lead, double deficit) except -1 nogil:
        """Adds a parent's worst child so far."""
        cdef Index number = as_index(self.nodes.size())
        cdef TargetNode node
        cdef NodeOrigin origin
        cdef int kind
        node.deficit, node.estimate, node.symbol, node.sibling = deficit, 0, NONE, NONE
        for kind in range(<int>LEADS):
            node.children[kind] = NONE
        self.nodes.push_back(node)
        self.origins.push_back(origin)
        if parent != NONE:
            if self.nodes[parent].children[<int>lead] == NONE:
                self.nodes[parent].children[<int>lead] = number
            else:
                self.nodes[self.origins[parent].last_children[<int>lead]].sibling = number
            self.origins[parent].last_children[<int>lead] = number
        return number
