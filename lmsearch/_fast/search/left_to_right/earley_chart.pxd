from libcpp.vector cimport vector

from ..core cimport Heap, Index, Interrupts, PairMap

# A *score* here is the prefix's true one, plus the best estimate of what follows the call. A
# *forward* score adds the estimate of the rest of the call, so any two in a step compare.

# A place in a cell's trie, reached within one call at one prefix.
cdef struct Item:
    double score
    Index node  # NONE if the call is complete.
    Index call
    Index links

# One way to reach an item.
cdef struct Link:
    double score
    Index before  # The item one symbol back, or NONE at the start of the call.
    Index by  # The complete item of a cell, or NONE for a token. For a complete item, its edge.
    Index next  # Another link of the same item, or NONE.

# A cell, started after one prefix. For its *variants*, see chart_features.pyx.
cdef struct Call:
    double score  # At its start, by its best caller.
    double start  # The same, with the *credit* of the junction before it, until a word is scanned.
    Index cell
    Index callers  # NONE for the root's.
    Index complete_item  # Its latest, which may be at an earlier prefix.
    Index varied  # The call that it is a variant of, or NONE.
    Index feature_state  # What it adds to that.

# An item that waits for a call, and what it becomes then.
cdef struct Caller:
    double score  # Before the call.
    double forward  # Less all that the call gains.
    Index before
    Index node
    Index call
    Index next  # Another caller of the same call, or NONE.

# An item that has just read a token, and may join a later step.
cdef struct Scan:
    double score, forward
    Index before
    Index node
    Index call
    Index context  # The prefix's right state. Until `score_scans`, the token's request.
    Index advance  # How many positions on its stack lies.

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
    cdef vector[Scan] scans  # That the step has made.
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
    cdef int start_call(self, Index call) except -1 nogil
    cdef int visit(
        self, Index node, Index call, Index item, double score, double credit
    ) except -1 nogil
    cdef inline int add_scan(
        self, double score, Index item, Index call, const Branch* branch
    ) except -1 nogil
    cdef int score_scans(self) except -1 nogil
    cdef inline int add_caller(
        self, double score, double credit, Index item, Index call, const Branch* branch
    ) except -1 nogil
