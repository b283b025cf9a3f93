from libcpp.vector cimport vector

from ..core cimport NONE, Index, Interrupts, Range
from ..forest cimport ScoredRule


# The start of a source side, matched over a span.
cdef struct Item:
    Index layer
    Index node  # In that layer's trie.
    Index start  # In the lattice.
    Index previous  # The item one symbol shorter, or NONE.
    Index filler  # The constituent, or for a word the arc, that matched the last symbol.
    Index next  # Another item over the same span, or NONE.
    float score  # Of its fillers, by the ranking of rules.


# A group of rules whose whole source side matched.
cdef struct Match:
    Index group  # NONE for the rule that passes a word through.
    Index item  # Or that rule's place in `ParseInput.copies`.
    Index next  # Another match of the same constituent, or NONE.


cdef struct Constituent:
    Index label
    Range nodes
    Index matches
    float score  # Of its best match, by the ranking of rules.


cdef class SpanMatches:
    cdef ParseInput source
    cdef const Layer* layers
    cdef vector[const ScoredRule*] ranked  # By layer, all its rules. Empty if every label is kept.
    cdef tuple keep_alive
    cdef size_t most_labels
    cdef bint has_dropped_labels
    cdef vector[Item] items
    cdef vector[Match] matches
    cdef vector[Constituent] constituents
    cdef vector[Index] latest  # By label: its last constituent, or NONE.
    cdef Range current  # The nodes of the span being parsed.
    cdef Index first_constituent  # Of that span.
    cdef Interrupts interrupts

    cdef int complete(self, Index item) except -1 nogil
    cdef bint meets_demands(self, const Index* labels, Index item) noexcept nogil
    cdef int add_match(self, Index label, Index group, Index item, float score) except -1 nogil
    cdef int keep_best_labels(self) except -1 nogil


cdef inline Index find_constituent(SpanMatches chart, Index label) noexcept nogil:
    """The one with this label over the current span, or NONE."""
    return NONE if chart.latest[label] < chart.first_constituent else chart.latest[label]


cdef inline const TrieNode* node_of(SpanMatches chart, Index item) noexcept nogil:
    return &chart.layers[chart.items[item].layer].nodes[chart.items[item].node]
