"""Minimized state: all that can change a fragment's score when it is joined to another.

To score a fragment, start from `empty_state()` and a score of 0. Call `anchor` first if it starts
the sentence, and then `append` for each word and `join` for each smaller fragment, from left to
right. Each adds to the score only what it changes, so add the smaller fragments' own scores too.

The *left state* is the first words, which were charged rest costs since a word before them could
still change their scores. The *right state* is the last words, which are context for the next. Both
are n-grams, numbered by one scorer's `GramCache`, so a state means nothing to any other scorer.
"""

from libcpp.vector cimport vector

from ..core cimport NONE, Index, Word, hash_pair, scale

# How a left state ends: what is known of the fragment's words after it.
cdef enum Closure:
    OPEN  # There are none: words added on the right can still closure the left edge.
    CLOSED  # The next word is beyond the closure of any context, and backs off through it.
    ANCHORED  # The fragment starts the sentence. Its left state is empty.
    HIDDEN  # Incremental search has not revealed them.

cdef enum:
    CLOSURE_BITS = 2
    CLOSURE_MASK = 3

ctypedef Index Left  # An n-gram's number and a Closure.

cdef struct State:
    Left left
    Index right  # An n-gram's number.

# The outcome of one `rescore`.
cdef struct Junction:
    Index before  # The `junction_key` of the fragment on the left; NONE if the slot is empty.
    Left after
    State joined  # As if the fragment on the right were no more than its left state.
    double correction


cdef class FragmentScorer(GramCache):
    cdef vector[Junction] junctions  # A cache in which a newcomer replaces the old entry.
    cdef size_t misses

    cdef int append(self, State* state, Word word, double* score) except -1 nogil
    cdef int anchor(self, State* state, double* score) except -1 nogil
    cdef const Junction* recall(self, State before, Left after) except NULL nogil
    cdef int rescore(self, State* state, Left after, double* score) except -1 nogil
    cdef double extend(self, State* state, Index matched) noexcept nogil


cdef inline Left make_left(Index gram, Closure closure) noexcept nogil:
    return gram << CLOSURE_BITS | closure


cdef inline Index gram_of(Left left) noexcept nogil:
    return left >> CLOSURE_BITS


cdef inline Closure closure_of(Left left) noexcept nogil:
    return <Closure>(left & CLOSURE_MASK)


cdef inline State empty_state() noexcept nogil:
    return State(make_left(NO_WORDS, OPEN), NO_WORDS)


cdef inline bint is_empty(State state) noexcept nogil:
    return state.left == make_left(NO_WORDS, OPEN)


cdef inline bint same_state(State one, State other) noexcept nogil:
    return one.left == other.left and one.right == other.right


cdef inline Index junction_key(State before) noexcept nogil:
    """An open fragment is its left state. Of any other, only the right state matters."""
    return before.left if closure_of(before.left) == OPEN else make_left(before.right, CLOSED)


cdef inline Junction* junction_slot(FragmentScorer scorer, Index before, Left after) noexcept nogil:
    return &scorer.junctions[scale(hash_pair(before, after), scorer.junctions.size())]


cdef inline int join(
    FragmentScorer scorer, State* state, State after, double* score
) except -1 nogil:
    """Puts a fragment after `state`, and adds to `score` what that changes."""
    if is_empty(after):
        return 0
    if is_empty(state[0]):
        state[0] = after
        return 0
    cdef Index key = junction_key(state[0])
    cdef const Junction* junction = junction_slot(scorer, key, after.left)
    if junction.before != key or junction.after != after.left:
        junction = scorer.recall(state[0], after.left)
    score[0] += junction.correction
    if closure_of(state.left) == OPEN:
        state.left = junction.joined.left
    state.right = junction.joined.right if closure_of(after.left) == OPEN else after.right
    return 0
