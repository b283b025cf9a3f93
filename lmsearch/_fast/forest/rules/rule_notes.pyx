"""Source sides and alignments, to and from their bytes."""

from libc.string cimport memchr, memcpy
from libcpp.string cimport to_string
from libcpp.vector cimport vector

from ..core cimport NONE, parse_count, str_of, text_of

from lmsearch._fast.core import Marker


cdef int add_source_gap(string* side, Index child) except -1 nogil:
    side.push_back(GAP_SIGN)
    side.append(to_string(child))
    side.push_back(c" ")
    return 0


cdef bint take_source_item(Text* side, Text* item) noexcept nogil:
    if not size_of(side[0]):
        return False
    item[0] = Text(side.start, <const char*>memchr(side.start, c" ", size_of(side[0])))
    side.start = item.end + 1
    return True


cdef Index gap_in(Text item) noexcept nogil:
    """The child that fills a source item, or NONE if it is no gap."""
    cdef size_t child = NONE
    if item.start[0] == GAP_SIGN:
        parse_count(Text(item.start + 1, item.end), &child)
    return child


cdef size_t count_gaps(Text side) noexcept nogil:
    cdef size_t gaps = 0
    cdef Text item
    while take_source_item(&side, &item):
        gaps += gap_in(item) != NONE
    return gaps


cdef int renumber_gaps(Text side, const Index* numbers, string* written) except -1 nogil:
    cdef Text item
    while take_source_item(&side, &item):
        if gap_in(item) == NONE:
            written.append(item.start, size_of(item) + 1)
        else:
            add_source_gap(written, numbers[gap_in(item)])
    return 0


cdef int pack_source(tuple source, string* side) except -1:
    for item in source:
        if isinstance(item, int):
            add_source_gap(side, item)
        else:
            spelling = item if isinstance(item, str) else " " + item.value
            add_source_word(side, text_of(spelling))
    return 0


cdef tuple unpack_source(Text side):
    cdef Text item
    source = []
    while take_source_item(&side, &item):
        if item.start[0] == GAP_SIGN:
            source.append(gap_in(item))
        elif item.start[0] == MARKER_SIGN:
            source.append(Marker(str_of(item)[1:]))
        else:
            source.append(str_of(item))
    return tuple(source)


cdef int pack_links(tuple alignment, vector[WordLink]* links) except -1:
    for source, target in alignment:
        links.push_back(WordLink(source, target))
    return 0


cdef tuple unpack_links(Text links):
    cdef WordLink link
    alignment = []
    while size_of(links):
        memcpy(&link, links.start, sizeof(link))
        alignment.append((link.source, link.target))
        links.start += sizeof(link)
    return tuple(alignment)
