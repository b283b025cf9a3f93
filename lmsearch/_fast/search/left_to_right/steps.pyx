"""Left-to-right search: the steps, and what each of them keeps.

Scanned items wait in a *stack* for their position, and a step expands the nearest stack. It keeps
the items within a *width* of its best, but at most `beam` of them. Estimates can be far off, so a
step that leaves fewer than `floor` items to go on with is taken again, wider.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport SIZE_MAX
from libcpp.algorithm cimport nth_element
from libcpp.vector cimport vector

from ..core cimport NONE, Index, PairMap, append

cdef double WIDENING = 1.25  # The most that the width changes from one try, or stack, to the next.
cdef double TINY_WIDTH = 1e-9  # Zero could never be widened.

cdef enum:
    MANY_STEPS = 10_000  # By then, it is worth asking whether they will ever end.
    STACKS = MOST_ADVANCE + 1

# The scans that wait for one position.
cdef cppclass Stack:
    vector[Scan] scans
    double best  # Of their forward scores.


@cython.final
cdef class LeftToRightSearch:
    """The estimates' space must be over an empty graph, which gets the rules of what is found."""

    cdef Space space
    cdef EarleyChart chart
    cdef size_t beam, floor
    cdef double width
    cdef vector[Stack] stacks  # A ring.
    cdef size_t position, steps
    cdef size_t waiting  # The scans in the stacks.
    cdef vector[Scan] taken  # The step's own stack.
    cdef vector[Scan] frontier  # Those of it that are admitted. A prefix's lie together.
    cdef vector[Index] ends  # Of each prefix in `frontier`.
    cdef vector[Index] prefix_of  # By scan.
    cdef PairMap prefixes  # By context.

    def __cinit__(self, EdgeEstimates estimates not None, beam, floor, double width):
        self.chart = EarleyChart(TargetTrie(estimates))
        self.space = self.chart.tokens.space
        self.stacks.resize(STACKS)
        self.beam = SIZE_MAX if beam is None else min(beam, SIZE_MAX)
        self.floor = min(floor, self.beam)
        self.width = max(width, TINY_WIDTH)

    def run(self):
        self.space.catch_up()
        with nogil:
            self.search()
        return ChartWriter(self.chart, self.space)

    cdef int search(self) except -1 nogil:
        cdef double best = self.chart.trie.estimates.inside.back(), width = self.width
        cdef size_t position
        while True:
            width = self.take_step(best, width)
            self.steps += 1
            if self.steps == MANY_STEPS:
                check_size(largest_derivation(self.chart.trie.estimates))
            self.stack_scans()
            if not self.waiting:
                return 0
            position = self.position
            best = max(self.take_stack(), self.chart.best_goal)
            if self.position != position:
                width = min(max(self.width, width / WIDENING), width * WIDENING)
            if self.taken.size() > self.beam:
                width = min(width, max((best - self.keep_best_scans()) / SCAN_SHARE, TINY_WIDTH))

    cdef double take_step(self, double best, double width) except? -1 nogil:
        """Expands the frontier until it yields enough, and returns the width that did."""
        cdef Mark mark = self.chart.mark()
        cdef double wider
        cdef size_t kept
        while True:
            self.chart.scans.clear()
            begin_step(&self.chart.bounds, best, width)
            self.group_by_prefix()
            self.expand_frontier()
            self.chart.score_scans()
            wider = width_for_more(&self.chart.bounds)
            kept = self.waiting + self.chart.scans.size()
            kept += 0 if self.chart.goals.empty() else self.frontier.size()
            kept += self.chart.callers.size() - mark.callers if kept else 0
            if wider == INFINITY or kept >= self.floor:
                self.space.has_pruned |= wider < INFINITY
                return width
            width = WIDENING * max(width, wider)
            self.chart.go_back(mark)

    cdef int expand_frontier(self) except -1 nogil:
        cdef Index end, begin = 0
        if self.steps == 0:
            return self.chart.start()
        for end in self.ends:
            self.chart.expand(&self.frontier[begin], end - begin)
            begin = end
        return 0

    cdef int stack_scans(self) except -1 nogil:
        cdef double reach = SCAN_SHARE * self.chart.bounds.width
        cdef const Scan* scan
        cdef Stack* stack
        cdef size_t i
        for i in range(self.chart.scans.size()):
            scan = &self.chart.scans[i]
            stack = &self.stacks[(self.position + scan.advance) % STACKS]
            stack.best = scan.forward if stack.scans.empty() else max(stack.best, scan.forward)
            if scan.forward >= stack.best - reach or stack.scans.size() < self.floor:
                append(stack.scans, scan[0])
                self.waiting += 1
            else:
                self.space.has_pruned = True
        return 0

    cdef double take_stack(self) noexcept nogil:
        """Moves on to the nearest that has scans, and returns its best forward score."""
        while self.stacks[self.position % STACKS].scans.empty():
            self.position += 1
        self.taken.clear()
        self.taken.swap(self.stacks[self.position % STACKS].scans)
        self.waiting -= self.taken.size()
        return self.stacks[self.position % STACKS].best

    cdef double keep_best_scans(self) except? -1 nogil:
        """Keeps `beam` of them, and of equals the first. Returns the worst's forward score."""
        cdef Scan* scans = self.taken.data()
        cdef size_t i, equals = self.beam, kept = 0
        cdef vector[double] losses
        for i in range(self.taken.size()):
            losses.push_back(-scans[i].forward)
        nth_element(losses.begin(), losses.begin() + (self.beam - 1), losses.end())
        cdef double worst = -losses[self.beam - 1]
        for i in range(self.beam):
            equals -= -losses[i] > worst
        for i in range(self.taken.size()):
            if scans[i].forward > worst or (scans[i].forward == worst and equals):
                equals -= scans[i].forward == worst
                scans[kept] = scans[i]
                kept += 1
        self.taken.resize(kept)
        self.space.has_pruned = True
        return worst

    cdef int group_by_prefix(self) except -1 nogil:
        """A counting sort into `frontier` of the scans that the step admits."""
        cdef const Scan* scans = self.taken.data()
        cdef Index prefix, size, total = 0
        cdef size_t i
        self.prefixes.reset(2 * self.ends.size())
        self.ends.clear()
        self.prefix_of.assign(self.taken.size(), NONE)
        for i in range(self.taken.size()):
            if not admits_scan(&self.chart.bounds, scans[i].forward):
                continue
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
        self.frontier.resize(total)
        for i in range(self.taken.size()):
            if self.prefix_of[i] != NONE:
                self.frontier[self.ends[self.prefix_of[i]]] = scans[i]
                self.ends[self.prefix_of[i]] += 1
        return 0
