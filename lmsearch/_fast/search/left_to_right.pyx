"""Left-to-right search: the steps, and what each of them keeps.

Step k holds the items that have read k tokens. It keeps those within a *width* of its best, but
at most `beam` of them. Estimates can be far off, so while steps keep fewer than `floor`, they are
taken again, wider.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport SIZE_MAX
from libcpp cimport bool
from libcpp.algorithm cimport stable_sort

from ..forest cimport Deficits

cdef enum:
    MOST_EXPECTED = 1 << 15  # Items, to make room for at once.
    EDGES_PER_TOKEN = 64

cdef double WIDENING = 1.25  # The most that the width changes from one try, or step, to the next.
cdef double LEAST_WIDTH = 1e-9


@cython.final
cdef class LeftToRightSearch:
    """`space` must be over an empty graph, which gets the rules of what is found."""

    def __cinit__(self, Space space not None, Deficits inside not None, beam, floor, double width):
        cdef size_t expected = min(inside.outline.graph.edge_count, <size_t>MOST_EXPECTED)
        cdef NextTokens tokens = NextTokens(space, expected // EDGES_PER_TOKEN)
        self.space, self.highest = space, -INFINITY
        self.chart = EarleyChart(TargetTrie(inside, tokens, expected), expected)
        self.beam = SIZE_MAX if beam is None else min(beam, SIZE_MAX)
        self.floor = max(1, min(floor, self.beam))
        self.width = max(width, LEAST_WIDTH)

    @property
    def overshoot(self):
        """How far the estimates ever promised more than the best sentence kept."""
        return self.highest - self.chart.best_goal

    def run(self):
        """A writer whose `sentences` is the hypothesis for all that was found."""
        self.space.catch_up()
        with nogil:
            self.search()
        return ChartWriter(self.chart, self.space)

    cdef int search(self) except -1 nogil:
        cdef double best = self.chart.trie.inside.inside.back()
        cdef double width = self.width
        check_score(best)
        while True:
            width = self.take_step(max(best, self.chart.best_goal), width)
            self.steps += 1
            check_size(self.steps)
            if self.chart.scans.empty():
                return 0
            best = self.chart.bounds.best_scan
            self.highest = max(self.highest, best)
            if self.chart.scans.size() > self.beam:
                width = min(width, self.keep_best_scans())
            width = min(max(self.width, width / WIDENING), width * WIDENING)
            self.group_by_prefix()

    cdef double take_step(self, double best, double width) except? -1 nogil:
        """Expands the frontier until it yields enough scans, and returns the width that did."""
        cdef Mark mark = self.chart.mark()
        cdef double wider
        while True:
            self.chart.scans.clear()
            self.chart.bounds.begin(best, width)
            self.expand_frontier()
            self.drop_poor_scans()
            wider = self.chart.bounds.width_for_more()
            if wider == INFINITY or self.has_enough():
                self.recent_scans = (self.recent_scans + self.chart.scans.size()) // 2
                self.space.has_pruned |= wider < INFINITY
                return width
            width = WIDENING * max(width, wider)
            self.chart.go_back(mark)

    cdef bint has_enough(self) noexcept nogil:
        """The steps after crowded ones may be small, as they are where a sentence ends."""
        if self.chart.scans.empty() and self.chart.goals.empty():
            return False
        return max(self.recent_scans, self.chart.scans.size()) >= self.floor

    cdef int expand_frontier(self) except -1 nogil:
        cdef Index begin = 0
        cdef Index end
        if self.steps == 0:
            return self.chart.start()
        for end in self.ends:
            self.chart.expand(&self.frontier[begin], end - begin)
            begin = end
        return 0

    cdef void drop_poor_scans(self) noexcept nogil:
        cdef size_t kept = 0
        cdef Scan scan
        for scan in self.chart.scans:
            self.chart.scans[kept] = scan
            kept += self.chart.bounds.admits_scan(scan.forward)
        self.chart.scans.erase(self.chart.scans.begin() + kept, self.chart.scans.end())

    cdef double keep_best_scans(self) except? -1 nogil:
        """Keeps `beam` of them, and returns the width that would have."""
        stable_sort(self.chart.scans.begin(), self.chart.scans.end(), scan_comes_first)
        self.chart.scans.resize(self.beam)
        self.space.has_pruned = True
        self.capped_steps += 1
        cdef double spread = self.chart.bounds.best_scan - self.chart.scans.back().forward
        return max(spread / SCAN_SHARE, LEAST_WIDTH)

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
