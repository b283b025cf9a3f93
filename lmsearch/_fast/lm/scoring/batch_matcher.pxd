from libcpp.vector cimport vector

from ..core cimport Index, PairMap, Word

cdef struct WordAfter:
    Index context
    Word word
    Index matched  # The longest n-gram found so far, which at first is the word's unigram.

# A word after the end of its context, which may make a longer n-gram than it has matched.
cdef struct Candidate:
    Index request
    Index context


cdef class BatchMatcher:
    cdef GramCache cache
    cdef vector[Candidate] candidates
    cdef vector[Candidate] unknown  # Those that the cache lacks, each only once.
    cdef PairMap is_asked
    cdef vector[Query] queries
    cdef vector[Entry] entries

    cdef int match_all(self, WordAfter* requests, size_t count) except -1 nogil
    cdef int consider(self, const WordAfter* requests, Index request, int length) except -1 nogil
    cdef int ask_store(self, const WordAfter* requests, int length) except -1 nogil
