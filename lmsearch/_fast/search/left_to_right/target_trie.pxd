from libcpp.vector cimport vector

from ..core cimport Index, Interrupts, Range
from ..forest cimport Outline, Token

cdef enum:
    ADVANCE_BITS = 3
    MOST_ADVANCE = 7

# A way on from a node. Its scores are the best of its edges' estimates of all that they have left.
cdef struct Branch:
    double before, after  # Its symbol.
    Token symbol  # A cell as a gap token, END_TOKEN, or a token's number and then its advance.
    Index child  # The node that it leads to. For an END_TOKEN, the edge that ends.

cdef struct TargetNode:
    Range branches  # Best first.
    Index unsplit  # The first of the edges that have come this far and no further, or NONE.
    Token symbol  # That leads to it.
    # The chart's notes, which lie here so that they need no lookup.
    Index first_item
    double best_score


cdef class TargetTrie:
    cdef Outline outline
    cdef EdgeEstimates estimates
    cdef NextTokens tokens
    cdef vector[TargetNode] nodes  # The first are the cells' roots, in order.
    cdef vector[Branch] branches
    cdef vector[double] unread  # By cell: the most that an edge which it lacks promises.
    cdef vector[Index] by_token, by_cell  # The latest branch for each symbol.
    cdef Interrupts interrupts

    cdef int grow(self, Index cell, double least) except -1 nogil
    cdef int split(self, Index node, Index edge) except -1 nogil
    cdef inline int pass_down(self, Index first_branch, Index number) except -1 nogil
    cdef inline Py_ssize_t token_symbol(self, TargetEdge* edge) except -1 nogil
    cdef inline Index* latest_branch(self, Token symbol) except NULL nogil
