from libc.stdint cimport uint8_t
from libcpp.vector cimport vector

from ..core cimport NONE, Index, PairMap, Word

cdef enum:
    NO_WORDS = 0  # The empty n-gram.
    MAX_GRAMS = 1 << 30

cdef struct Gram:
    double backoffs  # Its own backoff plus those of all its suffixes.
    double prob
    float rest
    Index prefix  # Less its last word.
    Index suffix  # Less its first word.
    Index context  # The suffix that can still matter to the next word.
    Index handle  # In the store, or NONE for one that only stands in for unminimized words.
    Word first
    Word last
    uint8_t length
    uint8_t extends


cdef class GramCache:
    cdef Store store
    cdef bint minimize
    cdef vector[Gram] grams
    cdef PairMap matches  # (context, word) -> the longest n-gram that ends with the word.
    cdef Index sentence_start, sentence_end  # The markers, as contexts.
    cdef readonly size_t queries  # Lookups in the store.

    cdef Py_ssize_t discover(self, Index context, Word word) except -1 nogil
    cdef Py_ssize_t discover_unminimized(self, Index context, Word word) except -1 nogil
    cdef Py_ssize_t add(
        self, Index prefix, Index suffix, Word last, const Entry* entry
    ) except -1 nogil


cdef inline Py_ssize_t match(GramCache cache, Index context, Word word) except -1 nogil:
    """The longest stored n-gram made of the end of `context` and then `word`."""
    cdef Index gram = cache.matches.get(context, word)
    return <Py_ssize_t>gram if gram != NONE else cache.discover(context, word)


cdef inline double log_prob(GramCache cache, Index context, Index matched) noexcept nogil:
    """The matched n-gram's probability, plus the backoffs of the contexts longer than its own."""
    cdef const Gram* gram = &cache.grams[matched]
    return gram.prob + (cache.grams[context].backoffs - cache.grams[gram.prefix].backoffs)
