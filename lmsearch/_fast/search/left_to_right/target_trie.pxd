from libcpp.vector cimport vector

from ..core cimport HeapItem, Index, Interrupts
from ..forest cimport Deficits, Outline

# What leads to a node. Each node lists its children of each kind apart.
cdef enum Lead:
    BY_TOKEN
    BY_CELL
    BY_END  # Nothing: an edge's target side ends at the parent.
    LEADS

cdef struct TargetNode:
    double deficit  # How far the best edge through it lies behind its cell's best.
    float estimate  # What its word was charged, in log10.
    Index symbol  # A token's number, a cell, or the edge that ends.
    Index sibling  # The next best of the same kind, or NONE.
    Index[LEADS] children  # The best of each kind, or NONE.
    Index unsplit  # The first of the edges that have come this far and no further, or NONE.
    # The chart's notes, which lie here so that they need no lookup.
    Index first_item
    double best_forward

cdef struct TargetEdge:
    double deficit
    const TargetSymbol* rest  # What follows the node that holds it.
    Index bundle
    Index next  # Another edge that waits at the same node, or NONE.

# The latest node to which a token or a cell has led.
cdef struct Branch:
    Index parent
    Index child


cdef class TargetTrie:
    cdef Outline outline
    cdef Deficits inside
    cdef NextTokens tokens
    cdef vector[TargetNode] nodes  # The first are the cells' roots, in order.
    cdef vector[TargetEdge] edges
    cdef vector[double] unread_deficit  # By cell: that of its best unread edge.
    cdef vector[Index] rules_read  # By bundle.
    cdef Interrupts interrupts
    # The rest is for the node that is being split.
    cdef vector[Branch] by_token, by_cell
    cdef vector[HeapItem] new_children  # As (deficit, lead, node).
    cdef vector[Index] stale  # Nodes that were split before they got their latest edges.

    cdef int read_edges(self, Index cell, double most_deficit) except -1 nogil
    cdef inline double read_bundle(
        self, Index cell, Index bundle, double most_deficit
    ) except? -1 nogil
    cdef int split(self, Index node) except -1 nogil
    cdef inline int pass_down(self, Index node, Index number) except -1 nogil
    cdef inline Py_ssize_t add_node(self, Lead lead, Index symbol, float estimate) except -1 nogil
    cdef inline void list_new_children(self, Index node, Index* last) noexcept nogil
