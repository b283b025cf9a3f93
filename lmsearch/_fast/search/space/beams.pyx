"""The searched forest: each cell's hypotheses, with every backpointer that recombination merged."""

cimport cython
from libc.math cimport INFINITY, isfinite
from libcpp cimport bool
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from ..core cimport NONE, Index, PairMap, Range, as_index
from ..forest cimport MAX_DERIVATION_SIZE, Token
from ..lm cimport State

from lmsearch.errors import InputError, LimitError

cdef enum:
    MOST_EXPECTED_HYPOTHESES = 512  # Most cells never fill a wide beam.
    NO_RUN = 0  # The run of no words.
    USUAL_GAPS = 2  # Of a hierarchical rule.

# One way to make a hypothesis from others, which are its tails.
#
# Mostly it is a rule, with a tail for each child. But a search may build an edge a piece at a time.
# Then each backpointer spells its tails in order and then a run of words, and only the last names
# the rule. So does the one that takes a hypothesis as a whole sentence, with no rule at all.
cdef struct Backpointer:
    double score
    Index rule  # Or NONE.
    Index cell
    Index tails  # Where they start in `Beams.tails`.
    Index arity
    Index run  # In `Beams.runs`, or NONE if it spells what its rule does.
    Index next  # Another backpointer of the same hypothesis, or NONE.

cdef struct Hypothesis:
    double score  # That of its best backpointer.
    State state
    Index feature_state  # Numbers the states of the stateful features, or is NO_FEATURE_STATE.
    Index backpointers


@cython.final
cdef class Beams:
    """To fill a beam: `begin`, `add` each hypothesis as it is popped, and `finish`."""

    cdef vector[Hypothesis] hypotheses  # Each beam is a range of these, best first.
    cdef vector[Backpointer] backpointers
    cdef vector[Index] tails
    cdef vector[Index] outcomes  # By backpointer, as far as the last that features have scored.
    cdef vector[Range] runs  # In `run_tokens`.
    cdef vector[Token] run_tokens
    cdef PairMap by_state  # For the beam being filled.
    cdef PairMap by_feature_state  # (the first hypothesis with a state, a feature state) -> one.
    cdef bint recombine
    cdef double best  # The highest score in the beam being filled.
    cdef Index first, first_backpointer, first_tail  # Where the finished beams end in the arrays.
    cdef readonly size_t pops, recombinations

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


cdef inline Backpointer make_backpointer(
    double score, Index rule, Index cell, Index arity, Index run
) noexcept nogil:
    return Backpointer(score, rule, cell, 0, arity, run, NONE)
