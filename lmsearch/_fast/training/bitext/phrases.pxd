"""Phrase pairs: a span of each side, where no link has just one end (Och and Ney, 2004)."""

from ..core cimport NONE, Index, Range


cdef struct Pair:
    Range source
    Range target


cdef inline Index width_of(Range span) noexcept nogil:
    return span.end - span.begin


cdef inline Index link_count(const Side* side, Range span) noexcept nogil:
    return side.link_starts[span.end] - side.link_starts[span.begin]


cdef inline bint is_tight(const Side* side, Range span) noexcept nogil:
    """Whether its first and last words are aligned."""
    return (
        link_count(side, Range(span.begin, span.begin + 1)) != 0
        and link_count(side, Range(span.end - 1, span.end)) != 0
    )


cdef inline Range projection(const Side* side, Range span) noexcept nogil:
    """The least span of the other side that holds the span's links. It must have some."""
    cdef Range reach = Range(NONE, 0)
    cdef Index link
    for link in range(side.link_starts[span.begin], side.link_starts[span.end]):
        reach.begin = min(reach.begin, side.links[link])
        reach.end = max(reach.end, side.links[link] + 1)
    return reach


cdef inline bint pair_up(Bitext bitext, Range source, Pair* pair) noexcept nogil:
    """Finds the span's translation. False if it has no links, or others enter that target span."""
    cdef Index links = link_count(&bitext.source, source)
    if not links:
        return False
    pair[0] = Pair(source, projection(&bitext.source, source))
    return link_count(&bitext.target, pair.target) == links


cdef inline bint enclose(Bitext bitext, Range source, Index most, Pair* pair) noexcept nogil:
    """The least pair over a tight span. False if a side would have over `most` words."""
    while width_of(source) <= most:
        if pair_up(bitext, source, pair):
            return width_of(pair.target) <= most
        source = projection(&bitext.target, pair.target)
    return False
