from libcpp.vector cimport vector

from ..core cimport Heap, Index, Interrupts, PairMap

# Every score here is a *forward* score: that of the prefix, plus the best estimate of all that the
# sentence still needs. So any two in a step compare.

# A place in a cell's trie, reached within one call at one prefix.
cdef struct Item:
    double forward
    Index node  # NONE if the call is complete.
    Index call
    Index links

# One way to reach an item.
cdef struct Link:
    double forward
    Index before  # The item one symbol back, or NONE at the start of the call.
    Index by  # The complete item of a cell, or NONE for a token. For a complete item, an end node.
    Index next  # Another link of the same item, or NONE.

# A cell, started after one prefix. For its *variants*, see chart_features.pyx.
cdef struct Call:
    double forward  # That of its best caller.
    Index cell
    Index callers  # NONE for the root's.
    Index complete_item  # Its latest, which may be at an earlier prefix.
    Index varied  # The call that it is a variant of, or NONE.
    Index feature_state  # What it adds to that.

# An item that waits for a call, and what it becomes then.
cdef struct Caller:
    double forward  # If the call goes as estimated.
    Index before
    Index node
    Index call
    Index next  # Another caller of the same call, or NONE.

# An item that has just read a token, and may join the next step.
cdef struct Scan:
    double forward
    Index before
    Index node
    Index call
    Index context  # The prefix's right state. Until `score_scans`, the token's request.

cdef struct Goal:
    double score
    Index item
    Index outcome  # Of the stateful features, or NONE.
    Index extension  # For neural models: the end of the sentence, after its prefix.

# The lengths of the chart's arrays, to go back to.
cdef struct Mark:
    size_t items, links, calls, callers, goals, prefixes

# Where a prefix's part of the chart begins.
cdef struct Prefix:
    Index first_item, first_call
    Index context


cdef class EarleyChart:
    cdef TargetTrie trie
    cdef NextTokens tokens
    cdef vector[Item] items
    cdef vector[Link] links
    cdef vector[Call] calls
    cdef vector[Caller] callers
    cdef vector[Goal] goals
    cdef vector[Prefix] prefixes
    cdef vector[Scan] scans  # For the next step.
    cdef double best_goal
    cdef StepBounds bounds
    cdef FeatureSet features  # Or None.
    cdef PairMap variants  # By call and feature state. It may hold some that were undone.
    cdef vector[Index] outcomes  # By link. Only those of links that end an edge mean anything.
    cdef vector[Index] child_states  # Scratch.
    # The rest is for the prefix in hand.
    cdef Index first_item, first_call
    # A hash table of its *rivals*: the items that are not the first at their node. Any item before
    # `first_item` counts as an empty slot.
    cdef vector[Index] slots
    cdef vector[Index] call_of  # By cell: its latest call, which may be stale.
    cdef vector[Index] unvisited
    cdef Heap complete_items  # Children first.
    cdef Heap new_calls  # Parents first.
    cdef Interrupts interrupts

    cdef Mark mark(self) noexcept nogil
    cdef int go_back(self, Mark mark) except -1 nogil
    cdef int start(self) except -1 nogil
    cdef int expand(self, const Scan* scans, size_t count) except -1 nogil
    cdef inline int tick(self) except -1 nogil
    cdef int begin_prefix(self, Index context) except -1 nogil
    cdef int complete(self) except -1 nogil
    cdef int advance_callers(self, Index item) except -1 nogil
    cdef int add_goal(self, Index item) except -1 nogil
    cdef int predict(self) except -1 nogil
    cdef int visit_new_items(self) except -1 nogil
    cdef int visit(self, double forward, Index node, Index call, Index item) except -1 nogil
    cdef inline int add_scan(
        self, double forward, Index node, Index call, Index item
    ) except -1 nogil
    cdef int score_scans(self) except -1 nogil
    cdef inline int add_caller(
        self, double forward, Index node, Index call, Index item
    ) except -1 nogil
