"""Cube pruning (Chiang, 2007).

Each bundle is a grid, with one axis for its rules and one for each child's hypotheses, all sorted
best first. Popping a point pushes its neighbours.
"""

cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memcmp
from libcpp.vector cimport vector

from ..core cimport GOLDEN, NONE, Heap, HeapItem, Index, PairMap, as_index
from ..forest cimport Bundle
from ..lm cimport State

cdef enum:
    MOST_EXPECTED_POINTS = 1024

# The columns of a point in `CubeSearch.points`.
cdef enum:
    SAME_HASH = 0  # A later point of the same bundle with the same hash, or NONE.
    RULE = 1  # A position in `RuleScores.sorted`.
    CHILDREN = 2  # A hypothesis for each child.


@cython.final
cdef class CubeSearch(CellSearch):
    cdef bint score_on_push
    cdef Heap queue  # Items are (bundle, where the point starts).
    cdef vector[Index] points
    cdef PairMap pushed  # (bundle, hash of a point) -> a point.

    def __cinit__(self, Space space, bint score_on_push):
        self.score_on_push = score_on_push

    cdef int search(self) except -1 nogil:
        cdef const Bundle* bundle
        cdef const Index* point
        cdef HeapItem best
        cdef size_t pops = 0
        cdef Index index
        self.queue.items.clear()
        self.points.clear()
        self.pushed.reset(2 * min(self.beam, <size_t>MOST_EXPECTED_POINTS))
        for index in self.space.live:
            self.push_corner(index)
        while pops < self.beam and is_worth_popping(self, &self.queue):
            best = self.queue.pop()
            bundle = &self.space.graph.bundles[best.what]
            point = &self.points[best.which]
            pops += keep(
                self.space, &self.space.rules.sorted[point[RULE]], point + CHILDREN, bundle.arity
            )
            self.push_neighbours(best.what, best.which)
        self.space.has_pruned |= not self.queue.empty()
        return 0

    cdef int push_corner(self, Index index) except -1 nogil:
        cdef const Bundle* bundle = &self.space.graph.bundles[index]
        cdef Index start = as_index(self.points.size())
        cdef Index child
        self.points.push_back(NONE)
        self.points.push_back(bundle.rules.begin)
        for child in range(bundle.arity):
            self.points.push_back(child_beam(self.space, bundle, child).begin)
        return self.push(index, start)

    cdef int push_neighbours(self, Index index, Index point) except -1 nogil:
        cdef const Bundle* bundle = &self.space.graph.bundles[index]
        cdef Index child
        self.push_neighbour(index, point, RULE, bundle.rules.end)
        for child in range(bundle.arity):
            self.push_neighbour(
                index, point, CHILDREN + child, child_beam(self.space, bundle, child).end
            )
        return 0

    cdef int push_neighbour(self, Index index, Index point, Index axis, Index end) except -1 nogil:
        if self.points[point + axis] + 1 == end:
            return 0
        cdef Index width = CHILDREN + self.space.graph.bundles[index].arity
        cdef Index start = as_index(self.points.size() + width) - width
        cdef Index column, value
        for column in range(width):
            value = self.points[point + column] + (column == axis)
            self.points.push_back(value)
        if self.is_new(index, start, width):
            return self.push(index, start)
        self.points.resize(start)
        return 0

    cdef bint is_new(self, Index index, Index start, Index width) except -1 nogil:
        """Whether the point is reached for the first time, which is then noted."""
        cdef Index* point = &self.points[start]
        cdef uint64_t hash = 0
        cdef Index column
        for column in range(RULE, width):
            hash = (hash + point[column]) * GOLDEN
        point[SAME_HASH] = NONE
        cdef Index other = self.pushed.setdefault(index, hash >> 32, start)
        while other != start:
            if not memcmp(&self.points[other + RULE], point + RULE, (width - RULE) * sizeof(Index)):
                return False
            if self.points[other + SAME_HASH] == NONE:
                self.points[other + SAME_HASH] = start
            other = self.points[other + SAME_HASH]
        return True

    cdef int push(self, Index index, Index start) except -1 nogil:
        cdef const Index* point = &self.points[start]
        cdef const ScoredRule* rule = &self.space.rules.sorted[point[RULE]]
        cdef double score = rule.score
        cdef State state
        cdef Index child
        self.space.interrupts.tick()
        if self.score_on_push:
            combine(self.space, rule, point + CHILDREN, &state, &score)
        else:
            for child in range(self.space.graph.bundles[index].arity):
                score += self.space.beams.hypotheses[point[CHILDREN + child]].score
        return self.queue.push(score, index, start)
