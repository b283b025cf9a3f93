"""What one step of left-to-right search leaves out. Every bound grows with the step's *width*."""

from libc.math cimport INFINITY

# As shares of the width. They were chosen on the captions dev set.
cdef extern from *:
    const double SCAN_SHARE "0.85"  # A word's true score is known by then, so less can surprise.
    const double EDGE_SHARE "0.8"  # Of an edge's deficit in its cell.
    const double RIVAL_SHARE "0.3"  # Items at one node and prefix differ only in their callers.
    const double BAND_SHARE "0.15"  # Edges are read this much further than they are needed.


cdef cppclass StepBounds:
    double width
    double best  # Of the forward scores that the step starts from.
    double cutoff  # The least forward score that is followed.
    double best_scan
    # The best that each bound has left out.
    double best_cut, best_cut_scan, least_rival_gap

    inline void begin(double best, double width) noexcept nogil:
        this.best, this.width, this.cutoff = best, width, best - width
        this.best_scan = this.best_cut = this.best_cut_scan = -INFINITY
        this.least_rival_gap = INFINITY

    inline void note_cut(double forward) noexcept nogil:
        this.best_cut = max(this.best_cut, forward)

    inline bint admits(double forward) noexcept nogil:
        if forward >= this.cutoff:
            return True
        this.note_cut(forward)
        return False

    inline bint admits_scan(double forward) noexcept nogil:
        """It has no branch, since none could be predicted."""
        cdef bint is_near = forward >= this.best_scan - SCAN_SHARE * this.width
        this.best_cut_scan = max(this.best_cut_scan, -INFINITY if is_near else forward)
        return is_near

    inline bint admits_rival(double gap) noexcept nogil:
        if gap <= RIVAL_SHARE * this.width:
            return True
        this.least_rival_gap = min(this.least_rival_gap, gap)
        return False

    inline double deficit_to_read(double ceiling, double unread) noexcept nogil:
        """How far to read a cell whose best edge would score `ceiling`, or -1 for no further."""
        if ceiling - unread < this.cutoff or unread > EDGE_SHARE * this.width or unread == INFINITY:
            return -1
        cdef double wanted = max(ceiling - this.cutoff, unread) + BAND_SHARE * this.width
        return min(wanted, EDGE_SHARE * this.width)

    inline double width_for_more() noexcept nogil:
        """No narrower step would keep more. It is infinite if nothing was left out."""
        cdef double width = min(this.best - this.best_cut, this.least_rival_gap / RIVAL_SHARE)
        if this.best_cut_scan == -INFINITY:
            return width
        return min(width, (this.best_scan - this.best_cut_scan) / SCAN_SHARE)
