"""The plain dynamic program: every rule over every combination of hypotheses."""

cimport cython
from libcpp.vector cimport vector

from ..core cimport Index, Range
from ..forest cimport Bundle


@cython.final
cdef class ExhaustiveSearch(CellSearch):
    cdef vector[Index] children

    cdef int search(self) except -1 nogil:
        cdef Index index
        for index in self.space.live:
            self.expand(&self.space.graph.bundles[index])
        return 0

    cdef int expand(self, const Bundle* bundle) except -1 nogil:
        cdef Index child, rule
        self.children.resize(bundle.arity)
        for child in range(bundle.arity):
            self.children[child] = child_beam(self.space, bundle, child).begin
        while True:
            for rule in range(bundle.rules.begin, bundle.rules.end):
                self.space.interrupts.tick()
                keep(self.space, &self.space.rules.sorted[rule], self.children.data(), bundle.arity)
            if not self.next_combination(bundle):
                return 0

    cdef bint next_combination(self, const Bundle* bundle) noexcept nogil:
        """Counts like an odometer. False once it has gone all the way round."""
        cdef Range beam
        cdef Index child
        for child in range(bundle.arity):
            beam = child_beam(self.space, bundle, child)
            self.children[child] += 1
            if self.children[child] < beam.end:
                return True
            self.children[child] = beam.begin
        return False
