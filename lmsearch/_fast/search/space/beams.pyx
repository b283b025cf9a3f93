"""The searched forest: each cell's hypotheses, with every backpointer that recombination merged."""

cimport cython
from libc.math cimport INFINITY, isfinite
from libcpp cimport bool
from libcpp.algorithm cimport sort

from ..core cimport NONE, as_index
from ..forest cimport MAX_DERIVATION_SIZE, Token

from lmsearch.errors import InputError, LimitError

cdef enum:
    MOST_EXPECTED_HYPOTHESES = 512  # Most cells never fill a wide beam.


@cython.final
cdef class Beams:
    """To fill a beam: `begin`, `add` each hypothesis as it is popped, and `finish`."""

    def __cinit__(self):
        self.runs.resize(NO_RUN + 1)

    cdef int begin(self, size_t expected, bint recombine) except -1 nogil:
        self.recombine = recombine
        self.best = -INFINITY
        # Drops what a beam that failed half way left, which may be most of the memory.
        self.hypotheses.resize(self.first)
        self.backpointers.resize(self.first_backpointer)
        self.tails.resize(self.first_tail)
        self.outcomes.resize(min(self.outcomes.size(), self.backpointers.size()))
        self.by_feature_state.reset(0)
        return self.by_state.reset(min(expected, <size_t>MOST_EXPECTED_HYPOTHESES))

    cdef int add(
        self, Backpointer backpointer, State state, Index feature_state, const Index* tails
    ) except -1 nogil:
        cdef Index fresh = as_index(self.hypotheses.size())
        cdef Index index = fresh
        if self.recombine:
            index = self.by_state.setdefault(state.left, state.right, fresh)
            if feature_state != NO_FEATURE_STATE:
                index = self.by_feature_state.setdefault(index, feature_state, fresh)
        if index == fresh:
            self.hypotheses.push_back(Hypothesis(backpointer.score, state, feature_state, NONE))
        self.attach(index, backpointer, tails)
        self.best = max(self.best, backpointer.score)
        self.pops += 1
        self.recombinations += index != fresh
        return 0

    cdef int attach(
        self, Index hypothesis, Backpointer backpointer, const Index* tails
    ) except -1 nogil:
        cdef Hypothesis* made = &self.hypotheses[hypothesis]
        cdef Index tail
        check_score(backpointer.score)
        backpointer.tails = as_index(self.tails.size())
        for tail in range(backpointer.arity):
            self.tails.push_back(tails[tail])
        backpointer.next = made.backpointers
        made.backpointers = as_index(self.backpointers.size())
        made.score = max(made.score, backpointer.score)
        self.backpointers.push_back(backpointer)
        return 0

    cdef int note_outcome(self, Index outcome) except -1 nogil:
        """Of the latest backpointer. It is NONE if there are no features."""
        if outcome != NONE:
            self.outcomes.resize(self.backpointers.size() - 1, NONE)
            self.outcomes.push_back(outcome)
        return 0

    cdef Py_ssize_t add_run(self, const Token* tokens, size_t count) except -1 nogil:
        cdef Index begin = self.run_tokens.size()
        cdef size_t position
        if count == 0:
            return NO_RUN
        for position in range(count):
            self.run_tokens.push_back(tokens[position])
        self.runs.push_back(Range(begin, as_index(self.run_tokens.size())))
        return self.runs.size() - 1

    cdef Range finish(self) noexcept nogil:
        cdef Range beam = Range(self.first, self.hypotheses.size())
        cdef Hypothesis* hypotheses = self.hypotheses.data()
        sort(hypotheses + beam.begin, hypotheses + beam.end, &hypothesis_comes_first)
        self.first = beam.end
        self.first_backpointer = self.backpointers.size()
        self.first_tail = self.tails.size()
        return beam


cdef class LazyBeams:
    """For a search that gives a hypothesis its backpointers only when they are wanted."""

    cdef int write(self, Index hypothesis) except -1:
        return 0


cdef inline int check_score(double score) except -1 nogil:
    if not isfinite(score):
        with gil:
            raise InputError("a score overflows: the features or weights are too large")
    return 0


cdef inline int check_size(size_t size) except -1 nogil:
    if size > MAX_DERIVATION_SIZE:
        with gil:
            raise LimitError(f"a derivation has over {MAX_DERIVATION_SIZE:,} edges and tokens")
    return 0


cdef inline bool hypothesis_comes_first(
    const Hypothesis& one, const Hypothesis& other
) noexcept nogil:
    if one.score != other.score:
        return one.score > other.score
    return one.backpointers < other.backpointers
