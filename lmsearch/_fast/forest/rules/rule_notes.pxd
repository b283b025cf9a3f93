"""What explains a rule but never changes its score: its source side and its word alignment.

Many rules have the same, so a table keeps each once, as bytes. A source side's items are separated
by spaces. Since no word holds white space, a tab starts a gap's number and a line feed a marker.
"""

from libcpp.string cimport string

from ..core cimport Index, Text, size_of

cdef enum:
    GAP_SIGN = 9  # A tab.
    MARKER_SIGN = 10  # A line feed.

# Each is a number in `RuleTable.note_texts`, or NONE.
cdef struct RuleNotes:
    Index source
    Index alignment  # An array of WordLink.

# Positions in the two sides, where gaps and markers count too.
cdef struct WordLink:
    Index source
    Index target


cdef int add_source_gap(string* side, Index child) except -1 nogil
cdef bint take_source_item(Text* side, Text* item) noexcept nogil
cdef Index gap_in(Text item) noexcept nogil


cdef inline int add_source_word(string* side, Text word) except -1 nogil:
    """A marker comes as tables spell it, with a space before it."""
    cdef bint is_marker = word.start[0] == c" "
    if is_marker:
        side.push_back(MARKER_SIGN)
    side.append(word.start + is_marker, size_of(word) - is_marker)
    side.push_back(c" ")
    return 0
