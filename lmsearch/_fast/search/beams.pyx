"""The searched forest: each cell's hypotheses, with every backpointer that recombination merged."""

cimport cython
from libc.math cimport INFINITY, isfinite
from libcpp cimport bool
from libcpp.algorithm cimport sort

from ..core cimport NONE, as_index

from lmsearch.errors import InputError

cdef enum:
    MOST_EXPECTED_HYPOTHESES = 512  # Most cells never fill a wide beam.


@cython.final
cdef class Beams:
    """To fill a beam: `begin`, `add` each hypothesis as it is popped, and `finish`."""

    cdef int begin(self, size_t expected, bint recombine) except -1 nogil:
        self.recombine = recombine
        self.best = -INFINITY
        # Drops what a beam that failed half way left, which may be most of the memory.
        self.hypotheses.resize(self.first)
        self.backpointers.resize(self.first_backpointer)
        self.tails.resize(self.first_tail)
        self.by_feature_state.reset(0)
        return self.by_state.reset(min(expected, <size_t>MOST_EXPECTED_HYPOTHESES))

    cdef int add(
        self, Backpointer backpointer, State state, Index feature_state, const Index* children
    ) except -1 nogil:
        """Takes a backpointer whose `children` and `next` are still to be set."""
        cdef Index fresh = as_index(self.hypotheses.size())
        cdef Index index = fresh
        cdef Index child
        if not isfinite(backpointer.score):
            with gil:
                raise InputError("a score overflows: the features or weights are too large")
        if self.recombine:
            index = self.by_state.setdefault(state.left, state.right, fresh)
            if feature_state != NO_FEATURE_STATE:
                index = self.by_feature_state.setdefault(index, feature_state, fresh)
        if index == fresh:
            self.hypotheses.push_back(Hypothesis(backpointer.score, state, feature_state, NONE))
        cdef Hypothesis* hypothesis = &self.hypotheses[index]
        backpointer.children = as_index(self.tails.size())
        for child in range(backpointer.arity):
            self.tails.push_back(children[child])
        backpointer.next = hypothesis.backpointers
        hypothesis.backpointers = as_index(self.backpointers.size())
        hypothesis.score = max(hypothesis.score, backpointer.score)
        self.best = max(self.best, backpointer.score)
        self.backpointers.push_back(backpointer)
        self.pops += 1
        self.recombinations += index != fresh
        return 0

    cdef Range finish(self) noexcept nogil:
        cdef Range beam = Range(self.first, self.hypotheses.size())
        cdef Hypothesis* hypotheses = self.hypotheses.data()
        sort(hypotheses + beam.begin, hypotheses + beam.end, hypothesis_comes_first)
        self.first = beam.end
        self.first_backpointer = self.backpointers.size()
        self.first_tail = self.tails.size()
        return beam


cdef inline bool hypothesis_comes_first(
    const Hypothesis& one, const Hypothesis& other
) noexcept nogil:
    if one.score != other.score:
        return one.score > other.score
    return one.backpointers < other.backpointers
