from libcpp.string cimport string
from libcpp.vector cimport vector

from ..core cimport Index, PairMap, Range, Words
from ..forest cimport RuleTable

ctypedef Index Symbol  # A source word or a label.

cdef enum:
    MAIN_ROOT = 0  # Of the trie of source sides.


# The rules that share a source side, a label, and what they ask of the source tree.
cdef struct RuleGroup:
    Index label
    Index demands  # Where they start in `GrammarIndex.demands`, or NONE if there are none.
    Index next  # Another group with the same source side, or NONE.
    Range rules


cdef struct TrieNode:
    Symbol symbol  # The one that leads here.
    Index groups  # The first whose source side ends here, or NONE.
    Index gap_child  # The first of the children that a label leads to, or NONE.
    Index gap_sibling
    Index gap_children  # How many.
    bint is_glue
    bint continues


cdef class GrammarIndex:
    cdef readonly RuleTable table
    cdef Words source_words  # A marker is spelled with a space before it.
    cdef Words labels
    cdef vector[TrieNode] nodes
    cdef Index glue_root  # Its rules apply to spans that start the sentence, however long.
    cdef PairMap branches  # (node, symbol) -> node.
    cdef vector[RuleGroup] groups
    cdef Words signatures  # A label and its demands, as bytes.
    cdef PairMap group_numbers  # (node, signature) -> group.
    # For a rule and then each of its gaps, the label that the span needs in the tree, or NONE.
    cdef vector[Index] demands
    cdef vector[Index] group_of_rule
    cdef vector[Index] label_ranks  # A unary rule's label ranks above its gap's.
    cdef string side  # Scratch for `note_source`.
    cdef readonly dict unary_rules  # (label, the gap's label) -> the first place with one.

    cdef Py_ssize_t file_rule(
        self, vector[Index]& signature, vector[Symbol]& source, bint is_glue, lines
    ) except -1 nogil
    cdef int file_sibling(self) except -1 nogil
    cdef Py_ssize_t group_for(
        self, vector[Index]& signature, vector[Symbol]& source, bint is_glue, lines
    ) except -1 nogil
    cdef int note_source(self, vector[Symbol]& source) except -1 nogil
    cdef int note_unary(self, Index label, Index gap, lines) except -1
    cdef Py_ssize_t add_path(self, Index node, vector[Symbol]& source) except -1 nogil
    cdef int add_group(self, Index node, vector[Index]& signature) except -1 nogil
    cdef int sort_rules(self) except -1
    cdef str label_name(self, Index label)


cdef inline Symbol word_symbol(Index word) noexcept nogil:
    return 2 * word


cdef inline Symbol label_symbol(Index label) noexcept nogil:
    return 2 * label + 1


cdef inline bint is_label(Symbol symbol) noexcept nogil:
    return symbol % 2


cdef inline Index word_of(Symbol symbol) noexcept nogil:
    return symbol // 2


cdef inline Index label_of(Symbol symbol) noexcept nogil:
    return symbol // 2
