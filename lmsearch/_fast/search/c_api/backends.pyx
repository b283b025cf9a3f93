"""Serves a model that is a C function to the compiled scorers."""

cimport cython
from libc.math cimport NAN, fabs, isnan
from libc.stdint cimport uint32_t
from libcpp.vector cimport vector
from lmsearch_c cimport LMS_NO, LMS_OK, LmsBackend, LmsEntry

from ..core cimport NONE, Index, PairMap, Word, as_index, str_of
from ..lm cimport EXTENDS_LEFT, EXTENDS_RIGHT, MAX_ORDER, Entry, Query, Store, Vocabulary

from lmsearch.errors import InputError

ctypedef int (*LookUp)(void*, const uint32_t*, size_t, LmsEntry*) noexcept nogil

cdef float LARGEST_VALUE = 1e30  # As for a backend in Python.


@cython.final
cdef class CompiledLookup:
    cdef LmsBackend functions
    cdef readonly int order
    cdef readonly tuple words

    def __init__(self):
        raise TypeError("only the C interface makes these")

    def __dealloc__(self):
        if self.functions.release:
            self.functions.release(self.functions.data)

    def ask(self, ngram):
        """The fields of an `NgramEntry`, or None, for some word ids."""
        cdef vector[Word] words = ngram
        cdef LmsEntry entry
        if not self.look_up(words.data(), words.size(), &entry):
            return None
        return entry.prob, entry.backoff, entry.rest, entry.extends_left, entry.extends_right

    cdef bint look_up(self, const Word* ngram, size_t length, LmsEntry* entry) except -1 nogil:
        entry[0] = LmsEntry(NAN, 0, NAN, True, True)
        cdef int status = (<LookUp>self.functions.lookup)(self.functions.data, ngram, length, entry)
        if status == LMS_NO and length > 1:
            return False
        entry.rest = entry.prob if isnan(entry.rest) else entry.rest
        cdef float total = fabs(entry.prob) + fabs(entry.backoff) + fabs(entry.rest)
        if status != LMS_OK or not total < LARGEST_VALUE:
            with gil:
                self.complain(status, ngram, length)
        return True

    cdef int complain(self, int status, const Word* ngram, size_t length) except -1:
        if status == LMS_OK or status == LMS_NO:
            cause = "a value is not finite" if status == LMS_OK else "every word needs an entry"
        else:
            cause = cause_of_failure(status)
        ids = [ngram[position] for position in range(length)]
        raise InputError(f"`lookup` of a compiled backend failed for the ids {ids}: {cause}")


cdef CompiledLookup lookup_of(const LmsBackend* functions):
    """It does not yet release the backend's data."""
    cdef CompiledLookup lookup = CompiledLookup.__new__(CompiledLookup)
    if not functions.lookup:
        raise InputError("a compiled backend needs a `lookup` function")
    lookup.order, lookup.functions = functions.order, functions[0]
    lookup.functions.release = NULL
    words = [str_of(own_text(functions.words[n])) for n in range(functions.word_count)]
    lookup.words = tuple(words)
    return lookup


@cython.final
cdef class CompiledStore(Store):
    """It numbers the n-grams that it finds, so it is made afresh for each search or query."""

    cdef CompiledLookup source
    cdef vector[Query] ngrams  # By handle. A unigram's suffix is NONE.
    cdef PairMap handles  # By suffix and first word.

    def __cinit__(self, CompiledLookup source not None, Vocabulary vocabulary not None):
        self.source, self.order, self.vocabulary = source, source.order, vocabulary
        self.rest = "plain"
        self.handles.reset(0)

    cdef int find(self, int length, Query query, Entry* entry) except -1 nogil:
        cdef Word[MAX_ORDER] words
        cdef LmsEntry found
        cdef int position
        query.suffix = query.suffix if length > 1 else NONE
        cdef Query rest = query
        for position in range(length):
            words[position] = rest.first
            if rest.suffix != NONE:
                rest = self.ngrams[rest.suffix]
        entry[0] = Entry(NONE, 0, 0, 0, 0)
        if self.source.look_up(words, length, &found):
            found.backoff *= length < self.order
            entry[0] = Entry(self.handle_for(query), found.prob, found.backoff, found.rest, 0)
            entry.extends |= EXTENDS_LEFT if found.extends_left else 0
            entry.extends |= EXTENDS_RIGHT if found.extends_right or found.backoff else 0
        return 0

    cdef Py_ssize_t handle_for(self, Query ngram) except -1 nogil:
        cdef Index handle = self.handles.get(ngram.suffix, ngram.first)
        if handle != NONE:
            return handle
        self.ngrams.push_back(ngram)
        return self.handles.setdefault(ngram.suffix, ngram.first, as_index(self.ngrams.size() - 1))
