from libc.math cimport INFINITY
from libc.stdint cimport int32_t
from libcpp.string cimport string
from libcpp.vector cimport vector

from ..core cimport Index, PairMap, Range, Text, Words

# A word's number in its table or, if negative, the complement of the child that fills a gap.
ctypedef int32_t Token

cdef enum:
    BOS_TOKEN = 0
    EOS_TOKEN = 1
    FIRST_WORD_TOKEN = 2

cdef struct Rule:
    Range tokens
    Range features
    double score

# Ties a rule to a place in a user's array of scores, through all the copies that are made of it.
cdef struct EdgeIndex:
    Index index  # Or NONE.
    double bonus  # What a target has added to that score.

cdef cppclass Renumbering:
    # From one table's numbers to another's. The second half of each key is unused.
    PairMap words
    PairMap features
    PairMap notes

    inline int reset() except -1 nogil:
        this.words.reset(0)
        this.features.reset(0)
        return this.notes.reset(0)


cdef class RuleTable:
    cdef Words words
    cdef Words feature_names
    cdef vector[Rule] rules
    cdef vector[Token] tokens
    cdef vector[Index] feature_numbers
    cdef vector[double] feature_values
    cdef vector[RuleNotes] notes  # By rule.
    cdef Words note_texts
    cdef Rule draft  # The rule being written.
    cdef RuleNotes draft_notes
    cdef dict payloads  # By rule, for those that have one.
    cdef bint has_payloads
    cdef vector[EdgeIndex] indices  # By rule, if `index_count` is not 0.
    cdef readonly size_t index_count  # The length of that array.
    cdef EdgeIndex draft_index
    cdef readonly bint has_masked  # Whether a score is -inf.

    cdef int begin(self) except -1 nogil
    cdef int put_word(self, Text word) except -1 nogil
    cdef int put_feature(self, Text name, double value) except -1 nogil
    cdef int put_source(self, const string& side) except -1 nogil
    cdef int put_alignment(self, const WordLink* links, size_t count) except -1 nogil
    cdef Py_ssize_t finish(self, double score) except -1 nogil
    cdef Py_ssize_t add(
        self, tuple target, double score, features, payload=*, tuple source=*, tuple alignment=*
    ) except -1
    cdef Py_ssize_t finish_with(self, double score, features) except -1
    cdef Py_ssize_t copy(
        self, RuleTable source, Index rule, Renumbering* renumbering
    ) except -1 nogil
    cdef int copy_draft(
        self, RuleTable source, Index rule, Renumbering* renumbering
    ) except -1 nogil
    cdef int copy_features(
        self, RuleTable source, Index rule, Renumbering* renumbering
    ) except -1 nogil
    cdef int begin_indices(self, size_t count) except -1 nogil
    cdef int cut_draft(self) except -1 nogil
    cdef int set_payload(self, Index rule, payload) except -1
    cdef RuleTable clone(self)
    cdef tuple target_of(self, Index rule)
    cdef dict features_of(self, Index rule)
    cdef tuple source_of(self, Index rule)
    cdef tuple alignment_of(self, Index rule)


cdef inline bint is_masked(RuleTable table, Index rule) noexcept nogil:
    return table.rules[rule].score == -INFINITY


cdef inline bint is_gap(Token token) noexcept nogil:
    return token < 0


cdef inline Token gap_token(Index child) noexcept nogil:
    return ~<Token>child


cdef inline Index child_of(Token gap) noexcept nogil:
    return ~gap
