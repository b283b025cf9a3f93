from libcpp.vector cimport vector

from .basics cimport Index, Range
from .pair_map cimport PairMap
from .rules cimport RuleTable
from .words cimport Words

ctypedef Index Symbol  # A source word or a label.

# The two roots of the trie of source sides.
cdef enum:
    MAIN_ROOT = 0
    GLUE_ROOT = 1  # Its rules apply to spans that start the sentence, however long.
    ROOT_COUNT = 2

# The rules that share a source side and a label.
cdef struct Group:
    Index label
    Index next  # Another group with the same source side, or NONE.
    Range rules  # In `GrammarIndex.grouped_rules`.

cdef struct TrieNode:
    Index groups  # The first whose source side ends here, or NONE.
    bint is_glue
    bint continues


cdef class GrammarIndex:
    cdef RuleTable table
    cdef Words source_words
    cdef Words labels
    cdef vector[TrieNode] nodes
    cdef PairMap branches  # (node, symbol) -> node.
    cdef vector[Group] groups
    cdef PairMap group_numbers  # (node, label) -> group.
    cdef vector[Index] group_of_rule
    cdef vector[Index] grouped_rules
    cdef vector[Index] label_ranks  # A unary rule's label ranks above its gap's.
    cdef vector[char] used_in_gaps  # By label.
    cdef readonly dict unary_rules  # (label, the gap's label) -> the first line with one.

    cdef int file_rule(self, Index label, vector[Symbol]& source, bint is_glue, line) except -1
    cdef Py_ssize_t add_path(self, Index node, vector[Symbol]& source) except -1
    cdef int sort_rules(self) except -1


cdef inline Symbol word_symbol(Index word) noexcept nogil:
    return 2 * word


cdef inline Symbol label_symbol(Index label) noexcept nogil:
    return 2 * label + 1
