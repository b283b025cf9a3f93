from libcpp.vector cimport vector

from ..core cimport Heap, Index, Interrupts, PairMap
from ..forest cimport Deficits, Outline, Token

# What leads to a node. Each node lists its children of each kind apart.
cdef enum Lead:
    BY_TOKEN
    BY_CELL
    BY_END  # Nothing: an edge's target side ends at the parent.
    LEADS

cdef struct TargetNode:
    double deficit  # How far the best edge through it lies behind its cell's best.
    float estimate  # What its word was charged, in log10.
    Index symbol  # A number from `NextTokens.number`, a cell, or a place in `TargetTrie.edges`.
    Index sibling  # The next best of the same kind, or NONE.
    Index[LEADS] children  # The best of each kind, or NONE.

# What only building the trie and reading out the result need of a node.
cdef struct NodeOrigin:
    Index[LEADS] last_children
    Token token
    Index table  # Of the outline, which the token is from.

cdef struct TargetEdge:
    Index bundle
    Index rule

cdef cppclass CellTrie:
    double next_deficit  # That of the best edge that is not in the trie yet.
    Index root  # NONE until the cell is first called.
    Heap unread  # Each bundle's best edge that is left, as (bundle, position in `sorted`).


cdef class TargetTrie:
    cdef Outline outline
    cdef Deficits inside
    cdef NextTokens tokens
    cdef vector[CellTrie] cells
    cdef vector[TargetNode] nodes
    cdef vector[NodeOrigin] origins  # By node.
    cdef vector[TargetEdge] edges
    cdef PairMap branches  # (node, a token's or a cell's key) -> node.
    cdef Interrupts interrupts

    cdef Py_ssize_t open(self, Index cell) except -1 nogil
    cdef int read_next(self, Index cell) except -1 nogil
    cdef int insert(
        self, WordEstimates estimates, Index node, TargetEdge edge, double deficit
    ) except -1 nogil
    cdef Py_ssize_t follow(self, Index node, Lead lead, Index key, double deficit) except -1 nogil
    cdef Py_ssize_t add_node(self, Index parent, Lead lead, double deficit) except -1 nogil
