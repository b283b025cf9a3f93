from libc.stdint cimport uint8_t
from libcpp.vector cimport vector

from .basics cimport Index, Range
from .space cimport Space
from .state cimport Left, State

# Some of a cell's hypotheses, and the boundary words that they share.
cdef struct Node:
    double score  # Of the best one.
    Left left  # HIDDEN unless they all have the same left state.
    Index right  # The end of their right states.
    State context  # What the words after them see: open unless `right` is all of it.
    Range members  # In `StateTrees.members`, best first.
    Range children  # In `StateTrees.nodes`, best first. Empty until the node is split.
    uint8_t revealed  # How many words `left` and `right` hold, or LEAF.

cdef enum:
    LEAF = 255  # One hypothesis, wholly revealed.

cdef struct Group:
    Index key
    Index size
    Index next  # Where its next member goes.


cdef class StateTrees:
    cdef Space space
    cdef vector[Node] nodes
    cdef vector[Index] members  # Hypotheses.
    cdef vector[Index] roots  # By cell; NONE until needed.
    cdef vector[Index] group_of_key  # The rest is scratch for `split`.
    cdef vector[Group] groups
    cdef vector[Index] member_groups
    cdef vector[Index] shuffled

    cdef Py_ssize_t root(self, Index cell) except -1 nogil
    cdef int split(self, Index node) except -1 nogil
    cdef int group_members(self, const Node* node) except -1 nogil
    cdef int separate_members(self, Index size) except -1 nogil
    cdef int make_scratch(self, Index size) except -1 nogil
    cdef int add_node(self, Range members) except -1 nogil
