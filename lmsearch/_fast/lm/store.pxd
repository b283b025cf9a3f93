from libc.stdint cimport uint8_t

from ..core cimport Index, MappedFile, Text, Word, check_mapped

cpdef enum:
    MAX_ORDER = 16

# The bits of `Entry.extends`.
cpdef enum:
    EXTENDS_LEFT = 1  # The n-gram ends a longer one.
    EXTENDS_RIGHT = 2  # It starts a longer one, or has a backoff.

cdef struct Entry:
    Index handle  # Names the n-gram among those of its length; NONE if it is not stored.
    float prob
    float backoff
    float rest  # What to charge while the words before it are unknown.
    uint8_t extends

cdef struct Query:
    Index suffix  # The handle of the n-gram less its first word. Ignored for unigrams.
    Word first


cdef class Store:
    cdef readonly int order
    cdef readonly Vocabulary vocabulary
    cdef public double start_score  # Charged with each sentence start.
    cdef public str rest  # The kind of rest costs.
    cdef public unsigned int fingerprint  # Tells this model's states from another's.
    cdef public MappedFile file  # None if its arrays are private.

    cdef Py_ssize_t number(self, Text word) except -1 nogil
    cdef int number_many(self, const Text* texts, size_t count, Word* words) except -1 nogil
    cdef str spelling(self, Word word)
    cpdef size_t word_count(self) noexcept
    cdef int find(self, int length, Query query, Entry* entry) except -1 nogil
    cdef int find_many(
        self, int length, size_t count, const Query* queries, Entry* entries
    ) except -1 nogil
