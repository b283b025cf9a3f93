from cpython.ref cimport PyObject
from libc.stdint cimport uint8_t
from libcpp.vector cimport vector

from ..core cimport Index, PairMap, Text, Word, Words
from ..lm cimport Entry, Query, Store, Vocabulary

cdef struct JointGram:
    Index prefix  # Less its last word.
    Index suffix  # Less its first word.
    Word first
    bint is_known  # Whether its parts and its entry have been worked out.
    Entry entry

# What one model makes of a JointGram.
cdef struct GramPart:
    double prob  # After any backing off.
    float backoff, rest
    Index handle  # NONE if the model does not store it.
    uint8_t extends


cdef class Member:
    cdef readonly Store store
    cdef double share, unknown_weight
    cdef Vocabulary words, classes  # None unless it sees words through a map.
    cdef const Word* class_of  # By word.
    cdef object word_map

    cdef Py_ssize_t number(self, Text word) except -1 nogil


cdef class JointStore(Store):
    cdef readonly tuple members
    cdef vector[PyObject*] in_reach  # The members, without the GIL.
    cdef size_t size
    cdef Words spellings  # By word: the first that was met of those that no member tells apart.
    cdef Words numberings  # By word: each member's number for it, as bytes.
    cdef vector[Word] member_words  # By word and then member.
    cdef vector[double] unknown_costs  # By word: the weights of the members that lack it.
    cdef vector[JointGram] grams
    cdef vector[GramPart] parts  # By gram and then member.
    cdef PairMap gram_of  # By suffix and first word.
    cdef vector[Index] asked, fresh, candidates  # The rest is scratch.
    cdef vector[Query] queries
    cdef vector[Entry] entries
    cdef vector[Word] numbers

    cdef Py_ssize_t add_word(self, Text spelling) except -1 nogil
    cdef Py_ssize_t gram(self, Index suffix, Word first) except -1 nogil
    cdef int ask_member(self, size_t member, int length) except -1 nogil
    cdef void sum_parts(self, Index gram) noexcept nogil
