from libcpp.vector cimport vector

from ..core cimport NONE, Index, PairMap, Range
from ..forest cimport RuleTable


# What the parser reads of one `GrammarIndex`. All layers number labels alike.
cdef struct Layer:
    const TrieNode* nodes
    PairMap* branches
    const RuleGroup* groups
    const Index* demands
    Index glue_root  # Or NONE, if a later layer's glue replaces it.
    Index max_span  # Of its other rules.


cdef struct Arc:
    Index start  # A node.
    Range copies
    Index extra  # A rule that holds the arc's features, or NONE.


# A rule that passes an arc's word through.
cdef struct Copy:
    Index arc
    Index rule
    Index label
    float estimate  # Of its score, for a span that keeps only its best labels.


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
    cdef vector[Index] words  # By arc and then layer, as that numbers it; NONE if it lacks it.
    cdef vector[Copy] copies
    cdef Index max_span  # The longest of the layers'.
    cdef Index goal
    cdef public bint takes_any_goal  # Only for a grammar with no unary rules.
    cdef public bint limits_unary  # Whether the span limits hold for unary rules too.
    cdef public bint copies_known_words
    cdef bint has_tree, forbid_crossing
    cdef PairMap spans  # (start, stop) -> the number of a span of the tree.
    cdef PairMap span_labels  # (a span's number, a label) -> 0.
    cdef Index match_extra, cross_extra

    cdef int add_copies(self, str word, copies) except -1
    cdef int add_copy(self, str label, Index rule, float estimate) except -1


cdef inline Index word_on(ParseInput source, size_t arc, Index layer) noexcept nogil:
    return source.words[arc * source.layers.size() + layer]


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
