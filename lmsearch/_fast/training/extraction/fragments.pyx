"""The fragments of a binary tree.

A tree is the text of its nodes' productions, in preorder. A fragment is a piece of that text where
GAP stands for a whole subtree, so the suffix array that finds words finds fragments too.
"""

cimport cython
from libcpp.vector cimport vector

from ..core cimport Index, Range, Word, Words, address, pack_words


cdef struct Node:
    Index parent
    Range span

cdef struct FragmentUse:
    Index node
    Index fragment


cdef inline Index subtree_size(const Node* node) noexcept nogil:
    return 2 * width_of(node.span) - 1


@cython.final
cdef class SourceTree:
    """A tree to translate. A production that the bitext lacks is GAP."""

    cdef const Word* productions
    cdef const Node* nodes
    cdef Index size
    cdef tuple owners  # Of the arrays.
    cdef RuleShape limits
    cdef vector[Word] draft
    cdef Words patterns
    cdef vector[FragmentUse] uses  # In order of node.

    def __cinit__(self, productions, nodes, limits):
        cdef Index node
        self.owners, self.size, self.limits = (productions, nodes), len(nodes), limits_of(limits)
        self.productions = <const Word*>address(productions, "uint32", self.size)
        self.nodes = <const Node*>address(nodes, "uint32", 3 * self.size)
        for node in range(self.size):
            self.expand(node, node, 1, 0)

    def fragments(self):
        """Each distinct fragment within the limits, as a pattern."""
        return pack_words(&self.patterns)

    cdef int expand(self, Index root, Index node, Index symbols, Index gaps) except -1:
        """Goes on with the node's production. Each that branches makes one more symbol."""
        symbols += width_of(self.nodes[node].span) > 1
        if self.productions[node] != GAP and symbols <= self.limits.symbols:
            self.draft.push_back(self.productions[node])
            self.extend(root, node + 1, symbols, gaps)
            self.draft.pop_back()
        return 0

    cdef int extend(self, Index root, Index node, Index symbols, Index gaps) except -1:
        if node == root + subtree_size(&self.nodes[root]):
            self.uses.push_back(FragmentUse(root, self.patterns.add(bytes_of(self.draft))))
            return 0
        if gaps < self.limits.gaps:
            self.draft.push_back(GAP)
            self.extend(root, node + subtree_size(&self.nodes[node]), symbols, gaps + 1)
            self.draft.pop_back()
        return self.expand(root, node, symbols, gaps)
