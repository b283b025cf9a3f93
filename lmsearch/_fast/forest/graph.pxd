from libcpp.vector cimport vector

from ..core cimport Index, Range, Words

cpdef enum:
    MAX_ARITY = 1000
    MAX_BUNDLES = 50_000_000

cdef enum:
    MAX_DERIVATION_SIZE = 10_000_000  # In edges and tokens.


# Some rules over the same children: one edge for each rule.
cdef struct Bundle:
    Range rules  # Two bundles have the same rules or none in common.
    Index children  # Where they start in `Graph.children`.
    Index arity

cdef struct Cell:
    Range bundles
    Index label  # Or NONE.
    Range span  # Of source words, or NONE twice.


cdef class Graph:
    cdef readonly RuleTable table
    cdef vector[Cell] cells  # Children come before their parents.
    cdef vector[Bundle] bundles
    cdef vector[Index] children
    cdef vector[char] markers  # By cell, as far as they have been needed.
    cdef Words labels
    cdef dict imported  # A rule table, with what is added to each rule -> its copy in `table`.
    cdef public size_t readers  # Searches under way. Growing would move the arrays beneath them.
    cdef readonly size_t edge_count
    cdef public bint drops_masked  # A chart's does, since it is searched as it grows.

    cdef int begin_cell(self) except -1 nogil
    cdef int add_bundle(self, Range rules, const Index* children, size_t arity) except -1 nogil
    cdef Py_ssize_t finish_cell(self, Index label, Range span) except -1 nogil
    cdef int follow_markers(self) except -1 nogil
    cdef int check_markers(self) except -1 nogil
    cdef char markers_of(self, Range bundles) noexcept nogil
    cdef int add_described(self, tuple rules, tuple children) except -1
    cdef Range import_rules(self, RuleTable source, double score, tuple features) except *
    cdef int mark_reachable(self, Index root, vector[char]& reachable) except -1 nogil
    cdef tuple annotation_of(self, Index cell)


cdef inline Index child_cell(Graph graph, Index bundle, Index child) noexcept nogil:
    return graph.children[graph.bundles[bundle].children + child]


cdef inline const Index* children_of(Graph graph, Index bundle) noexcept nogil:
    return graph.children.data() + graph.bundles[bundle].children
