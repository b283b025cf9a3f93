"""Estimates what two parts of an edge gain or lose by standing side by side.

Each part's words were scored without the other's. If a cell ends in "of" at its best and in "to" at
a deficit of 0.5, then before the word "vote" the estimate is the greater of

    p(vote | of) - rest(vote)   and   p(vote | to) - rest(vote) - 0.5.
"""

cimport cython
from libc.math cimport INFINITY, fabs
from libc.string cimport memcpy
from libcpp.vector cimport vector

from ..core cimport NONE, Index, PairMap, as_index
from ..lm cimport ANCHORED, CLOSED, NO_WORDS, FragmentScorer, State, closure_of, empty_state
from ..lm cimport make_left

cdef enum:
    EXPECTED_RUNS = 2048
    EXPECTED_JUNCTIONS = 8192
    ENDS = 6  # That a cell keeps on each side.

# One way for a cell or a run of words to begin or to end.
cdef struct End:
    float deficit  # How far the best derivation with it lies behind the best, in log10.
    Index state  # A left state for a beginning, and a right state for an ending.
    float deposit  # What an ending has paid towards the junction after it.

# The best come first, and the unused have infinite deficits.
cdef struct Ends:
    End[ENDS] firsts
    End[ENDS] lasts

# A cell or a run of words, as one side of a junction.
cdef struct Part:
    Index key  # The cell, or else `TargetSymbol.key`.
    Index table
    const TargetSymbol* symbol  # Any of the run's, or NULL for a cell.


@cython.final
cdef class Junctions:
    cdef NextTokens tokens
    cdef FragmentScorer scorer
    cdef double unit  # What one log10 of the model's score is worth, or 0 if context is worthless.
    cdef vector[Ends] ends  # The first are the cells', in order.
    cdef PairMap runs  # By key: a position in `ends`.
    cdef PairMap gains  # By two keys: the bits of a float.

    def __cinit__(self, NextTokens tokens not None):
        self.tokens, self.scorer = tokens, tokens.space.scorer
        self.unit = fabs(tokens.weight) if self.scorer.store.order > 1 else 0
        self.ends.resize(tokens.outline.root + 1, no_ends())
        self.runs.reset(EXPECTED_RUNS)
        self.gains.reset(EXPECTED_JUNCTIONS)

    cdef inline Py_ssize_t find_ends(self, Part part) except -1 nogil:
        cdef Index found = self.runs.get(0, part.key) if part.symbol else part.key
        return <Py_ssize_t>found if found != NONE else self.add_run(part)

    cdef Py_ssize_t add_run(self, Part run) except -1 nogil:
        cdef const TargetSymbol* symbol = run.symbol
        cdef State state = empty_state()
        cdef Ends ends = no_ends()
        while is_in_run(symbol - 1):
            symbol -= 1
        while is_in_run(symbol):
            self.tokens.move_past(&state, run.table, symbol.token)
            symbol += 1
        ends.firsts[0], ends.lasts[0] = End(0, state.left, 0), End(0, state.right, 0)
        self.ends.push_back(ends)
        return self.runs.setdefault(0, run.key, as_index(self.ends.size() - 1))

    cdef inline double gain(self, Part before, Part after) except? -1 nogil:
        """In log10. For a model with a negative weight, the best is the lowest."""
        cdef Index bits = self.gains.get(before.key, after.key)
        cdef float gain
        if bits == NONE:
            gain = self.best_gain(before, after)
            memcpy(&bits, &gain, sizeof(gain))
            self.gains.setdefault(before.key, after.key, bits)
        memcpy(&gain, &bits, sizeof(gain))
        return gain

    cdef float best_gain(self, Part before, Part after) except? -1 nogil:
        cdef Index left = self.find_ends(before), right = self.find_ends(after)
        cdef double gain, sign = self.tokens.weight / self.unit, best = -INFINITY
        cdef End last, first
        cdef State state
        for last in self.ends[left].lasts:
            if last.deficit == INFINITY:
                break
            for first in self.ends[right].firsts:
                if first.deficit + last.deficit >= MOST_DEFICIT:
                    break
                state, gain = State(make_left(NO_WORDS, CLOSED), last.state), 0
                if closure_of(first.state) != ANCHORED and last.state != self.scorer.sentence_end:
                    self.scorer.rescore(&state, first.state, &gain)
                best = max(best, sign * (gain - last.deposit) - last.deficit - first.deficit)
        return sign * best


cdef inline Ends no_ends() noexcept nogil:
    cdef Ends ends
    cdef int rank
    for rank in range(ENDS):
        ends.firsts[rank] = ends.lasts[rank] = End(INFINITY, NONE, 0)
    return ends


cdef inline bint has_room(const End* kept, float deficit) noexcept nogil:
    return deficit < min(kept[ENDS - 1].deficit, <float>MOST_DEFICIT)


cdef inline void offer_ends(
    End* kept, const End* offered, float deficit, float deposit
) noexcept nogil:
    """Merges in one side of a part, from an edge with this deficit. No state is kept twice."""
    cdef int rank, place
    cdef End end
    for rank in range(ENDS):
        end, place = offered[rank], 0
        end.deficit, end.deposit = end.deficit + deficit, end.deposit + deposit
        if not has_room(kept, end.deficit):
            return
        while place < ENDS - 1 and kept[place].state != end.state:
            place += 1
        if end.deficit < kept[place].deficit:
            while place and end.deficit < kept[place - 1].deficit:
                kept[place] = kept[place - 1]
                place -= 1
            kept[place] = end
