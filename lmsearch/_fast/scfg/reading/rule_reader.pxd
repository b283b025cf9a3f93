from libcpp.vector cimport vector

from ..core cimport Index, Lines, Text, Words, equals, take_token
from ..forest cimport Renumbering, RuleTable, WordLink


cdef struct SourceGap:
    Text label
    bint used


cdef struct RuleShape:
    Index gaps
    Index source_words
    Index target_words


cdef class RuleReader:
    cdef Lines lines
    cdef GrammarIndex grammar
    cdef RuleTable table
    cdef bint is_glue, skips_unary
    cdef str name  # What the names of bare values start with.
    cdef object count  # From a shape to the features that its rules get; or None.
    cdef Words shapes  # As bytes.
    cdef RuleTable counts  # By shape, a rule with those features.
    cdef Renumbering renumbering  # From there.
    cdef bint has_markers  # Whether `<s>` and `</s>` in a rule are the markers.
    cdef Text rest  # Of the line.
    cdef vector[Index] signature  # The rule's label, and then any demands.
    cdef vector[Symbol] source
    cdef vector[SourceGap] gaps
    cdef vector[WordLink] links
    cdef readonly size_t unread_line  # The first with a field that no rule can keep, or 0.
    cdef readonly size_t skipped_line  # The first with a unary rule that was skipped, or 0.
    cdef Index group  # Of the rules with this signature and source side; NONE until one is filed.
    cdef vector[Index] bare_features  # Their numbers in the table, by position.

    cdef int read_line(self) except -1 nogil
    cdef int make_room(self) except -1 nogil
    cdef int put_counts(self) except -1 nogil
    cdef bint read_rule(self) except -1 nogil
    cdef void forget_source(self) noexcept nogil
    cdef str bare_name(self, size_t position)
    cdef int put_bare(self, size_t position, double value) except -1 nogil
    cdef int name_bare_feature(self) except -1
    cdef Py_ssize_t read_label(self, Text label) except -1 nogil
    cdef int put_source_word(self, Text word) except -1 nogil
    cdef int put_source_gap(self, Text label) except -1 nogil
    cdef int put_target_word(self, Text word) except -1 nogil
    cdef int put_target_gap(self, Text token, size_t number, const Text* label) except -1 nogil
    cdef int check_gaps(self) except -1 nogil


cdef inline bint next_in_field(RuleReader reader, Text* token) noexcept nogil:
    """False at a separator, and at the end of the line, where the token is empty."""
    return take_token(&reader.rest, token) and not equals(token[0], "|||")
