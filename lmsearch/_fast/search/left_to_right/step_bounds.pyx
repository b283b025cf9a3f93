"""What one step of left-to-right search leaves out. Every bound grows with the step's *width*."""

from libc.math cimport INFINITY

# As shares of the width.
cdef extern from *:
    const double SCAN_SHARE "0.85"  # A word's true score is known by then, so less can surprise.
    const double RIVAL_SHARE "0.3"  # Items at one node and prefix differ only in their callers.


cdef struct StepBounds:
    double width
    double best  # Of the forward scores that the step starts from.
    double cutoff  # The least forward score that is followed.
    # The best that each bound has left out.
    double best_cut, best_cut_scan, least_rival_gap


cdef inline void begin_step(StepBounds* bounds, double best, double width) noexcept nogil:
    bounds.best, bounds.width, bounds.cutoff = best, width, best - width
    bounds.best_cut = bounds.best_cut_scan = -INFINITY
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
    cdef bint is_near = forward >= bounds.best - SCAN_SHARE * bounds.width
    bounds.best_cut_scan = max(bounds.best_cut_scan, -INFINITY if is_near else forward)
    return is_near


cdef inline bint admits_rival(StepBounds* bounds, double gap) noexcept nogil:
    if gap <= RIVAL_SHARE * bounds.width:
        return True
    bounds.least_rival_gap = min(bounds.least_rival_gap, gap)
    return False


cdef inline double width_for_more(StepBounds* bounds) noexcept nogil:
    """No narrower step would keep more. It is infinite if nothing was left out."""
    return min(
        bounds.best - bounds.best_cut,
        (bounds.best - bounds.best_cut_scan) / SCAN_SHARE,
        bounds.least_rival_gap / RIVAL_SHARE,
    )
