"""Left-to-right search: the steps, and what each of them keeps.

Step k holds the items that have read k tokens. It keeps those within a *width* of its best, but
at most `beam` of them. Estimates can be far off, so while steps keep fewer than `floor`, they are
taken again, wider.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport SIZE_MAX
from libcpp.algorithm cimport nth_element

from ..core cimport Range
from ..forest cimport Deficits, child_cell

cdef enum:
    MANY_STEPS = 10_000  # By then, it is worth asking whether they will ever end.

cdef double WIDENING = 1.25  # The most that the width changes from one try, or step, to the next.
cdef double TINY_WIDTH = 1e-9  # Zero could never be widened.


@cython.final
cdef class LeftToRightSearch:
    """`space` must be over an empty graph, which gets the rules of what is found."""

    def __cinit__(self, Space space not None, Deficits inside not None, beam, floor, double width):
        self.space, self.highest = space, -INFINITY
        self.chart = EarleyChart(TargetTrie(inside, NextTokens(space, inside.outline)))
        self.beam = SIZE_MAX if beam is None else min(beam, SIZE_MAX)
        self.floor = min(floor, self.beam)
        self.width = max(width, TINY_WIDTH)

    @property
    def overshoot(self):
        """How far the estimates ever promised more than the best sentence kept."""
        return self.highest - self.chart.best_goal

    def use_neural(self, prefixes, most_pairs):
        """Each step then scores at most `most_pairs` words with a `NeuralPrefixes`."""
        most = SIZE_MAX if most_pairs is None else min(most_pairs, SIZE_MAX)
        self.neural_step = NeuralStep(self.chart, prefixes, most)

    def run(self):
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
            if self.steps == MANY_STEPS:
                check_size(largest_size(self.chart.trie.inside))
            if self.chart.scans.size() > self.beam:
                width = min(width, self.keep_best_scans())
            if self.neural_step is not None:
                self.neural_step.rescore()
            if self.chart.scans.empty():
                return 0
            best = self.chart.bounds.best_scan
            self.highest = max(self.highest, best)
            width = min(max(self.width, width / WIDENING), width * WIDENING)
            self.group_by_prefix()

    cdef double take_step(self, double best, double width) except? -1 nogil:
        """Expands the frontier until it yields enough scans, and returns the width that did."""
        cdef Mark mark = self.chart.mark()
        cdef double wider
        while True:
            self.chart.scans.clear()
            begin_step(&self.chart.bounds, best, width)
            self.expand_frontier()
            self.chart.score_scans()
            wider = width_for_more(&self.chart.bounds)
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

    cdef double keep_best_scans(self) except? -1 nogil:
        """Keeps `beam` of them, and of equals the first. Returns the width that would have."""
        cdef Scan* scans = self.chart.scans.data()
        cdef size_t i, equals = self.beam, kept = 0
        cdef vector[double] losses
        for i in range(self.chart.scans.size()):
            losses.push_back(-scans[i].forward)
        nth_element(losses.begin(), losses.begin() + (self.beam - 1), losses.end())
        cdef double worst = -losses[self.beam - 1]
        for i in range(self.beam):
            equals -= -losses[i] > worst
        for i in range(self.chart.scans.size()):
            if scans[i].forward > worst or (scans[i].forward == worst and equals):
                equals -= scans[i].forward == worst
                scans[kept] = scans[i]
                kept += 1
        self.chart.scans.resize(kept)
        self.space.has_pruned = True
        self.capped_steps += 1
        return max((self.chart.bounds.best_scan - worst) / SCAN_SHARE, TINY_WIDTH)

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


cdef Py_ssize_t largest_size(Deficits inside) except -1 nogil:
    """The most edges in any derivation, or one more than the limit on a derivation's size."""
    cdef vector[size_t] sizes
    cdef Index cell, bundle, child
    cdef Range bundles
    cdef size_t size
    sizes.resize(inside.inside.size())
    for cell in range(sizes.size()):
        bundles = inside.outline.graph.cells[cell].bundles
        for bundle in range(bundles.begin, bundles.end):
            size = 1
            for child in range(inside.outline.graph.bundles[bundle].arity):
                size += sizes[child_cell(inside.outline.graph, bundle, child)]
            if inside.of_bundle[bundle] > -INFINITY:
                sizes[cell] = max(sizes[cell], min(size, <size_t>MAX_DERIVATION_SIZE + 1))
    return sizes.back()
