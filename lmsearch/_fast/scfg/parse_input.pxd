from libcpp.vector cimport vector

from ..core cimport NONE, Index, PairMap, Range
from ..forest cimport RuleTable

cdef enum:
    MOST_LAYERS = 2  # A grammar, and the rules that have been added to it.

# What the parser reads of one `GrammarIndex`. All layers number labels alike.
cdef struct Layer:
    const TrieNode* nodes
    PairMap* branches
    const RuleGroup* groups
    const Index* demands
    Index glue_root  # Or NONE, if a later layer's glue replaces it.


cdef struct Arc:
    Index start  # A node.
    Index[MOST_LAYERS] words  # Numbered as in each layer; NONE if it lacks it.
    Index pass_through  # The rule that copies the word, or NONE.
    Index extra  # A rule that holds the arc's features, or NONE.


cdef struct LatticeNode:
    Range arcs  # Those that end here.
    Index position  # In the sentence, as cells report it.
    Index inner_start  # Of the smallest constituent that the position lies strictly inside.
    Index inner_stop


cdef class ParseInput:
    cdef tuple indexes
    cdef GrammarIndex top  # The last of those, which knows every label.
    cdef vector[Layer] layers
    cdef readonly RuleTable table  # The rules that belong to this input alone.
    cdef vector[LatticeNode] nodes  # Every arc leads to a later one.
    cdef vector[Arc] arcs
    cdef Index max_span
    cdef Index goal
    cdef Index pass_through_label  # Or NONE.
    cdef bint pass_known_words
    cdef bint has_tree, forbid_crossing
    cdef PairMap spans  # (start, stop) -> the number of a span of the tree.
    cdef PairMap span_labels  # (a span's number, a label) -> 0.
    cdef Index match_extra, cross_extra


cdef inline Range span_between(ParseInput source, Range nodes) noexcept nogil:
    return Range(source.nodes[nodes.begin].position, source.nodes[nodes.end].position)


cdef inline bint crosses_tree(ParseInput source, Range nodes) noexcept nogil:
    cdef const LatticeNode* first = &source.nodes[nodes.begin]
    cdef const LatticeNode* last = &source.nodes[nodes.end]
    return last.position > first.inner_stop or first.position < last.inner_start


cdef inline Index tree_span(ParseInput source, Range nodes) noexcept nogil:
    cdef Range span = span_between(source, nodes)
    return source.spans.get(span.begin, span.end)


cdef inline bint meets_demand(ParseInput source, Range nodes, Index label) noexcept nogil:
    return label == NONE or source.span_labels.get(tree_span(source, nodes), label) != NONE
