"""What one step of left-to-right search leaves out. Every bound grows with the step's *width*."""

from libc.math cimport INFINITY

# As shares of the width. They were chosen on the captions dev set.
cdef extern from *:
    const double SCAN_SHARE "0.85"  # A word's true score is known by then, so less can surprise.
    const double EDGE_SHARE "0.8"  # Of an edge's deficit in its cell.
    const double RIVAL_SHARE "0.3"  # Items at one node and prefix differ only in their callers.
    const double BAND_SHARE "0.15"  # Edges are read this much further than they are needed.


cdef struct StepBounds:
    double width
    double best  # Of the forward scores that the step starts from.
    double cutoff  # The least forward score that is followed.
    double best_scan
    # The best that each bound has left out.
    double best_cut, best_cut_scan, least_rival_gap


cdef inline void begin_step(StepBounds* bounds, double best, double width) noexcept nogil:
    bounds.best, bounds.width, bounds.cutoff = best, width, best - width
    bounds.best_scan = bounds.best_cut = bounds.best_cut_scan = -INFINITY
    bounds.least_rival_gap = INFINITY


cdef inline void note_cut(StepBounds* bounds, double forward) noexcept nogil:
    bounds.best_cut = max(bounds.best_cut, forward)


cdef inline bint admits(StepBounds* bounds, double forward) noexcept nogil:
    if forward >= bounds.cutoff:
        return True
    note_cut(bounds, forward)
    return False


cdef inline bint admits_scan(StepBounds* bounds, double forward) noexcept nogil:
    """It has no branch, since none could be predicted."""
    cdef bint is_near = forward >= bounds.best_scan - SCAN_SHARE * bounds.width
    bounds.best_cut_scan = max(bounds.best_cut_scan, -INFINITY if is_near else forward)
    return is_near


cdef inline bint admits_rival(StepBounds* bounds, double gap) noexcept nogil:
    if gap <= RIVAL_SHARE * bounds.width:
        return True
    bounds.least_rival_gap = min(bounds.least_rival_gap, gap)
    return False


cdef inline double deficit_to_read(
    StepBounds* bounds, double ceiling, double unread
) noexcept nogil:
    """How far to read a cell whose best edge would score `ceiling`, or -1 for no further."""
    if ceiling - unread < bounds.cutoff or unread > EDGE_SHARE * bounds.width or unread == INFINITY:
        return -1
    cdef double wanted = max(ceiling - bounds.cutoff, unread) + BAND_SHARE * bounds.width
    return min(wanted, EDGE_SHARE * bounds.width)


cdef inline double width_for_more(StepBounds* bounds) noexcept nogil:
    """No narrower step would keep more. It is infinite if nothing was left out."""
    cdef double width = min(bounds.best - bounds.best_cut, bounds.least_rival_gap / RIVAL_SHARE)
    if bounds.best_cut_scan == -INFINITY:
        return width
    return min(width, (bounds.best_scan - bounds.best_cut_scan) / SCAN_SHARE)
