from libc.stdint cimport uint8_t
from libcpp.vector cimport vector

from ..core cimport Index, Range
from ..lm cimport Left, State

# Some of a cell's hypotheses, and the boundary words that they share.
cdef struct StateNode:
    double score  # Of the best one.
    Left left  # HIDDEN unless they all have the same left state.
    Index right  # The end of their right states.
    State context  # For the words after them. OPEN while `right` may have more words before it.
    Range members  # In `StateTrees.members`, best first.
    Range children  # In `StateTrees.nodes`, best first. Empty until the node is split.
    uint8_t revealed  # How many words `left` and `right` hold, or LEAF.

cdef enum:
    LEAF = 255  # One hypothesis, wholly revealed.

cdef struct MemberGroup:
    Index key
    Index size
    Index next  # Where its next member goes.


cdef class StateTrees:
    cdef Space space
    cdef vector[StateNode] nodes
    cdef vector[Index] members  # Hypotheses.
    cdef vector[Index] roots  # By cell; NONE until needed.
    cdef vector[Index] group_of_key  # The rest is scratch for `split`.
    cdef vector[MemberGroup] groups
    cdef vector[Index] member_groups
    cdef vector[Index] shuffled

    cdef Py_ssize_t root(self, Index cell) except -1 nogil
    cdef int split(self, Index node) except -1 nogil
    cdef int group_members(self, const StateNode* node) except -1 nogil
    cdef int separate_members(self, Index size) except -1 nogil
    cdef int make_scratch(self, Index size) except -1 nogil
    cdef int add_node(self, Range members) except -1 nogil
