from libcpp.vector cimport vector

from .basics cimport Index, Range
from .grammar cimport GrammarIndex, Symbol
from .interrupts cimport Interrupts

# The start of a source side, matched over a span.
cdef struct Item:
    Index node  # In the grammar's trie.
    Index previous  # The item one symbol shorter, or NONE.
    Index filler  # The constituent that matched the last symbol, or NONE for a word.

# A group of rules whose whole source side matched.
cdef struct Match:
    Index group  # NONE for the rule that passes a word through.
    Index item
    Index next  # Another match of the same constituent, or NONE.

cdef struct Constituent:
    Index label
    Range span
    Index matches

cdef struct Span:
    Range items  # Those that can be continued.
    Range constituents


cdef class ParseChart:
    cdef GrammarIndex grammar
    cdef vector[Index] words  # Numbered as in the grammar; NONE if it lacks one.
    cdef Index max_span
    cdef Index pass_through_label  # Or NONE.
    cdef vector[Span] spans
    cdef vector[Item] items
    cdef vector[Index] open_items
    cdef vector[Match] matches
    cdef vector[Constituent] constituents
    cdef vector[Index] latest  # By label: its last constituent, or NONE.
    cdef Range current  # The span being parsed.
    cdef Index first_constituent  # Of that span.
    cdef Interrupts interrupts

    cdef int parse(self) except -1 nogil
    cdef Index find(self, Index label) noexcept nogil
    cdef Span* span(self, Index begin, Index end) noexcept nogil
    cdef int parse_span(self, Index begin, Index end) except -1 nogil
    cdef int extend_all(self, Range items, Symbol symbol, Index filler) except -1 nogil
    cdef int start_items(self, Symbol symbol, Index filler) except -1 nogil
    cdef int extend(self, Index node, Index previous, Symbol symbol, Index filler) except -1 nogil
    cdef int add_match(self, Index label, Index group, Index item) except -1 nogil
