"""The searched forest: each cell's hypotheses, with every arc that recombination merged."""

cimport cython
from libc.math cimport isfinite
from libcpp cimport bool
from libcpp.algorithm cimport sort

from .basics cimport NONE, as_index

from lmsearch.errors import InputError

cdef enum:
    MOST_EXPECTED = 512  # Most cells never fill a wide beam.


@cython.final
cdef class Beams:
    """To fill a beam: `begin`, `add` each hypothesis as it is popped, and `finish`."""

    cdef int begin(self, size_t expected) except -1 nogil:
        self.first = self.hypotheses.size()
        return self.by_state.reset(min(expected, <size_t>MOST_EXPECTED))

    cdef int add(self, Arc arc, State state, const Index* children) except -1 nogil:
        """Takes an arc whose `children` and `next` are still to be set."""
        cdef Index fresh = as_index(self.hypotheses.size())
        cdef Index index = self.by_state.setdefault(state.left, state.right, fresh)
        cdef Index child
        if not isfinite(arc.score):
            with gil:
                raise InputError("a score overflows: the features or weights are too large")
        if index == fresh:
            self.hypotheses.push_back(Hypothesis(arc.score, state, NONE))
        cdef Hypothesis* hypothesis = &self.hypotheses[index]
        arc.children = as_index(self.arc_children.size())
        for child in range(arc.arity):
            self.arc_children.push_back(children[child])
        arc.next = hypothesis.arcs
        hypothesis.arcs = as_index(self.arcs.size())
        hypothesis.score = max(hypothesis.score, arc.score)
        self.arcs.push_back(arc)
        self.pops += 1
        self.recombinations += index != fresh
        return 0

    cdef Range finish(self) noexcept nogil:
        cdef Hypothesis* start = self.hypotheses.data()
        sort(start + self.first, start + self.hypotheses.size(), comes_first)
        return Range(self.first, self.hypotheses.size())


cdef inline bool comes_first(const Hypothesis& one, const Hypothesis& other) noexcept nogil:
    return one.score > other.score or (one.score == other.score and one.arcs < other.arcs)
