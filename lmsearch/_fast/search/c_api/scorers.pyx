"""The C interface's scorer: word ids, and fragments. A handle is a `FragmentScorer`."""

from cpython.ref cimport Py_DECREF, Py_INCREF
from libc.stddef cimport ptrdiff_t
from lmsearch_c cimport LmsScorer, LmsState, LmsText

from ..core cimport NONE, check_mapped
from ..lm cimport NO_WORDS, FragmentScorer, State, gram_of, join

from lmsearch.errors import InputError

cdef enum:
    SCORER_GRAMS = 1024


cdef LmsScorer* c_open_scorer(object model) except NULL:
    cdef FragmentScorer scorer = FragmentScorer(c_hooks.store_for(model), SCORER_GRAMS)
    Py_INCREF(scorer)
    return <LmsScorer*><void*>scorer


cdef void c_close_scorer(LmsScorer* scorer) noexcept:
    if scorer:
        Py_DECREF(<FragmentScorer>scorer)


cdef ptrdiff_t c_word_id(LmsScorer* scorer, LmsText word) except -1 nogil:
    check_mapped((<FragmentScorer>scorer).store.file)
    return (<FragmentScorer>scorer).store.number(own_text(word))


cdef int c_append(LmsScorer* scorer, LmsState* given, size_t word, double* score) except -1 nogil:
    cdef State state
    read_state(<FragmentScorer>scorer, given[0], &state)
    check_word(<FragmentScorer>scorer, word)
    (<FragmentScorer>scorer).append(&state, word, score)
    given[0] = LmsState(state.left, state.right)
    return check_mapped((<FragmentScorer>scorer).store.file)


cdef int c_join(LmsScorer* scorer, LmsState* given, LmsState after, double* score) except -1 nogil:
    cdef State state, following
    read_state(<FragmentScorer>scorer, given[0], &state)
    read_state(<FragmentScorer>scorer, after, &following)
    join(<FragmentScorer>scorer, &state, following, score)
    given[0] = LmsState(state.left, state.right)
    return check_mapped((<FragmentScorer>scorer).store.file)


cdef inline int read_state(FragmentScorer scorer, LmsState given, State* state) except -1 nogil:
    if max(gram_of(given.left), given.right) >= scorer.grams.size():
        with gil:
            raise InputError("this state does not come from this scorer")
    state[0] = State(given.left, given.right)
    return 0


cdef inline int check_word(FragmentScorer scorer, size_t word) except -1 nogil:
    if scorer.store.vocabulary is not None and word < scorer.store.vocabulary.view.count:
        return 0
    if word < NONE and scorer.matches.get(NO_WORDS, word) != NONE:
        return 0
    with gil:  # A store that numbers words as it meets them. Each comes here once.
        if word >= scorer.store.word_count():
            raise InputError(f"the model has no word id {word}")
    return 0
