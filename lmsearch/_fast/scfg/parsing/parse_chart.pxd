from libcpp.vector cimport vector

from ..core cimport Index, Range


cdef class ParseChart(SpanMatches):
    cdef NearNodes near
    cdef vector[Index] open_items  # Those that can be continued.
    cdef vector[Range] open_at  # By the node where they end.
    cdef vector[Index] waiting  # By start node: an item that ends at the current node, or NONE.
    cdef vector[Index] first_arcs  # By start node: an arc to the current node, or NONE.
    cdef vector[Index] next_arcs  # By arc: another between the same nodes, or NONE.

    cdef Py_ssize_t parse(self) except -1 nogil
    cdef Index find_goal(self) noexcept nogil
    cdef void chain_arcs(self, Range arcs) noexcept nogil
    cdef int read_arc(self, Index arc) except -1 nogil
    cdef int parse_span(self, Index start) except -1 nogil
    cdef int complete_waiting(self) except -1 nogil
    cdef int pass_words_through(self) except -1 nogil
    cdef bint has_rule_for(self, Index arc) noexcept nogil
    cdef int fill_gaps(self, Index item) except -1 nogil
    cdef int start_items(
        self, Index layer, Index start, Symbol symbol, Index filler
    ) except -1 nogil
    cdef bint can_grow(self, Index item) noexcept nogil
    cdef int add_item(
        self, Index layer, Index node, Index start, Index previous, Index filler
    ) except -1 nogil
    cdef inline int check_size(self, size_t items) except -1 nogil
