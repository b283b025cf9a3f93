"""Left-to-right search: the steps, and what each of them keeps.

Step k holds the items that have read k tokens. It keeps those within a *width* of its best, but
at most `beam` of them. Estimates can be far off, so a step that would keep fewer than `floor` is
taken again, wider.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport SIZE_MAX
from libcpp cimport bool
from libcpp.algorithm cimport stable_sort

from ..forest cimport Deficits

cdef double WIDENING = 1.25  # The most that the width changes from one try, or step, to the next.


@cython.final
cdef class LeftToRightSearch:
    """`space` must be over an empty graph, which gets the rules of what is found."""

    def __cinit__(self, Space space not None, Deficits inside not None, beam, floor, double width):
        self.space = space
        self.chart = EarleyChart(TargetTrie(inside, NextTokens(space)))
        self.beam = SIZE_MAX if beam is None else min(beam, SIZE_MAX)
        self.floor = max(1, min(floor, self.beam))
        self.width = width

    def run(self):
        """The hypothesis for all the sentences that it finds."""
        cdef ChartWriter writer = ChartWriter(self.chart, self.space)
        cdef Index goal
        self.space.catch_up()
        with nogil:
            self.search()
            goal = writer.write()
        self.space.catch_up()
        return goal

    cdef int search(self) except -1 nogil:
        cdef double best = self.chart.trie.inside.inside.back()
        cdef double width = self.width
        check_score(best)
        while True:
            width = self.take_step(best, width)
            if self.chart.scans.empty():
                return 0
            best = self.chart.best_scan
            check_score(best)
            if self.chart.scans.size() > self.beam:
                width = min(width, self.keep_best_scans())
            width = min(max(self.width, width / WIDENING), width * WIDENING)
            self.group_by_prefix()
            self.steps += 1
            check_size(self.steps)

    cdef double take_step(self, double best, double width) except? -1 nogil:
        """Expands the frontier until it yields enough scans, and returns the width that did."""
        cdef Mark mark = self.chart.mark()
        cdef double needed
        while True:
            self.chart.begin_step(best, width)
            self.expand_frontier()
            needed = min(best - self.chart.best_cut, self.drop_poor_scans())
            if needed == INFINITY or self.chart.scans.size() >= self.floor:
                self.space.has_pruned |= needed < INFINITY
                return width
            width = WIDENING * max(width, needed)
            self.widened_steps += 1
            self.chart.go_back(mark)

    cdef int expand_frontier(self) except -1 nogil:
        cdef Index begin = 0
        cdef Index end
        if self.steps == 0:
            return self.chart.start()
        for end in self.ends:
            self.chart.expand(&self.frontier[begin], end - begin)
            begin = end
        return 0

    cdef double drop_poor_scans(self) noexcept nogil:
        """Returns the width that the best of the dropped ones needs, or infinity."""
        cdef double cutoff = self.chart.best_scan - self.chart.width
        cdef double best_cut = self.chart.best_cut_scan
        cdef size_t kept = 0
        cdef Scan scan
        for scan in self.chart.scans:
            self.chart.scans[kept] = scan
            kept += scan.forward >= cutoff
            best_cut = max(best_cut, -INFINITY if scan.forward >= cutoff else scan.forward)
        self.chart.scans.resize(kept)
        return INFINITY if best_cut == -INFINITY else self.chart.best_scan - best_cut

    cdef double keep_best_scans(self) except? -1 nogil:
        """Keeps `beam` of them, and returns the width that they span."""
        stable_sort(self.chart.scans.begin(), self.chart.scans.end(), scan_comes_first)
        self.chart.scans.resize(self.beam)
        self.space.has_pruned = True
        self.capped_steps += 1
        return self.chart.best_scan - self.chart.scans.back().forward

    cdef int group_by_prefix(self) except -1 nogil:
        """A counting sort of the scans into `frontier`."""
        cdef const Scan* scans = self.chart.scans.data()
        cdef size_t count = self.chart.scans.size()
        cdef Index prefix, size, total = 0
        cdef size_t i
        self.prefixes.reset(self.ends.size())
        self.ends.clear()
        self.prefix_of.resize(count)
        for i in range(count):
            prefix = self.ends.size()
            if self.space.recombine:
                prefix = self.prefixes.setdefault(0, scans[i].context, prefix)
            if prefix == self.ends.size():
                self.ends.push_back(0)
            self.ends[prefix] += 1
            self.prefix_of[i] = prefix
        for prefix in range(self.ends.size()):
            size, self.ends[prefix] = self.ends[prefix], total
            total += size
        self.frontier.resize(count)
        for i in range(count):
            self.frontier[self.ends[self.prefix_of[i]]] = scans[i]
            self.ends[self.prefix_of[i]] += 1
        return 0


cdef inline bool scan_comes_first(const Scan& one, const Scan& other) noexcept nogil:
    return one.forward > other.forward
