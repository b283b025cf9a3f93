"""Fragments for Python, where a state is `(left words, right words, closed, anchored)`."""

from ..core cimport Index, Word, text_of

from lmsearch._fast.core import Marker
from lmsearch.errors import InputError

cdef enum:
    FRAGMENT_GRAMS = 32


def score_tokens(Store store not None, tokens):
    """The score and state of some words and markers."""
    cdef FragmentScorer scorer = FragmentScorer(store, FRAGMENT_GRAMS)
    cdef State state = empty_state()
    cdef double score = 0
    check_mapped(store.file)
    for token in tokens:
        scorer.append(&state, number_of(store, token), &score)
    return score, spell_state(scorer, state)


def join_states(Store store not None, states):
    """What joining fragments adds to the sum of their scores, and the state of the whole."""
    cdef FragmentScorer scorer = FragmentScorer(store, FRAGMENT_GRAMS)
    cdef State joined = empty_state()
    cdef double correction = 0
    cdef Closure closure
    check_mapped(store.file)
    for left, right, closed, anchored in states:
        closure = ANCHORED if anchored else CLOSED if closed else OPEN
        join(
            scorer,
            &joined,
            State(make_left(find_gram(scorer, left), closure), find_gram(scorer, right)),
            &correction,
        )
    return correction, spell_state(scorer, joined)


cdef Py_ssize_t number_of(Store store, token) except -1:
    if token is Marker.BOS:
        return SENTENCE_START
    return SENTENCE_END if token is Marker.EOS else store.number(text_of(token))


cdef Py_ssize_t find_gram(FragmentScorer scorer, tokens) except -1:
    cdef Index gram = NO_WORDS
    for token in tokens:
        gram = match(scorer, gram, number_of(scorer.store, token))
    if scorer.grams[gram].length != len(tokens):
        raise InputError(f"the model has no state {tokens}")
    return gram


cdef tuple spell_state(FragmentScorer scorer, State state):
    cdef Closure closure = closure_of(state.left)
    left, right = spell_gram(scorer, gram_of(state.left)), spell_gram(scorer, state.right)
    check_mapped(scorer.store.file)
    return left, right, closure != OPEN, closure == ANCHORED


cdef tuple spell_gram(FragmentScorer scorer, Index gram):
    cdef Word word
    tokens = []
    while gram != NO_WORDS:
        word = scorer.grams[gram].first
        spelling = scorer.store.spelling(word)
        tokens.append(Marker(spelling) if word in (SENTENCE_START, SENTENCE_END) else spelling)
        gram = scorer.grams[gram].suffix
    return tuple(tokens)
