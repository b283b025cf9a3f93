"""The searched forest: each cell's hypotheses, with every arc that recombination merged."""

cimport cython
from libc.math cimport INFINITY, isfinite
from libcpp cimport bool
from libcpp.algorithm cimport sort

from .basics cimport NONE, as_index

from lmsearch.errors import InputError

cdef enum:
    MOST_EXPECTED = 512  # Most cells never fill a wide beam.


@cython.final
cdef class Beams:
    """To fill a beam: `begin`, `add` each hypothesis as it is popped, and `finish`."""

    cdef int begin(self, size_t expected, bint recombine) except -1 nogil:
        self.recombine = recombine
        self.best = -INFINITY
        # Drops what a beam that failed half way left, which may be most of the memory.
        self.hypotheses.resize(self.first)
        self.arcs.resize(self.first_arc)
        self.arc_children.resize(self.first_child)
        self.by_feature_state.reset(0)
        return self.by_state.reset(min(expected, <size_t>MOST_EXPECTED))

    cdef int add(
        self, Arc arc, State state, Index feature_state, const Index* children
    ) except -1 nogil:
        """Takes an arc whose `children` and `next` are still to be set."""
        cdef Index fresh = as_index(self.hypotheses.size())
        cdef Index index = fresh
        cdef Index child
        if not isfinite(arc.score):
            with gil:
                raise InputError("a score overflows: the features or weights are too large")
        if self.recombine:
            index = self.by_state.setdefault(state.left, state.right, fresh)
            if feature_state != NO_FEATURE_STATE:
                index = self.by_feature_state.setdefault(index, feature_state, fresh)
        if index == fresh:
            self.hypotheses.push_back(Hypothesis(arc.score, state, feature_state, NONE))
        cdef Hypothesis* hypothesis = &self.hypotheses[index]
        arc.children = as_index(self.arc_children.size())
        for child in range(arc.arity):
            self.arc_children.push_back(children[child])
        arc.next = hypothesis.arcs
        hypothesis.arcs = as_index(self.arcs.size())
        hypothesis.score = max(hypothesis.score, arc.score)
        self.best = max(self.best, arc.score)
        self.arcs.push_back(arc)
        self.pops += 1
        self.recombinations += index != fresh
        return 0

    cdef Range finish(self) noexcept nogil:
        cdef Range beam = Range(self.first, self.hypotheses.size())
        sort(self.hypotheses.data() + beam.begin, self.hypotheses.data() + beam.end, comes_first)
        self.first = beam.end
        self.first_arc = self.arcs.size()
        self.first_child = self.arc_children.size()
        return beam


cdef inline bool comes_first(const Hypothesis& one, const Hypothesis& other) noexcept nogil:
    return one.score > other.score or (one.score == other.score and one.arcs < other.arcs)
