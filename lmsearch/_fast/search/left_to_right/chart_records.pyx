"""What a chart is made of.

A *score* here is the prefix's true one, plus the best estimate of what follows the call. A
*forward* score adds the estimate of the rest of the call, so any two in a step compare.
"""

from ..core cimport Index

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

# The lengths of the chart's arrays, to go back to.
cdef struct Mark:
    size_t items, links, calls, callers, goals, prefixes

# Where a prefix's part of the chart begins.
cdef struct Prefix:
    Index first_item, first_call
    Index context
