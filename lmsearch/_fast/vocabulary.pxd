from .basics cimport NONE, Word
from .text cimport Text
from .words cimport Words, WordView, slot_of

# Every model numbers these three alike.
cpdef enum:
    UNKNOWN = 0
    SENTENCE_START = 1
    SENTENCE_END = 2
    FIRST_PLAIN_WORD = 3

cdef enum:
    MAX_WORDS = 1 << 30


cdef class Vocabulary:
    cdef WordView view
    cdef readonly object spellings, starts, slots


cdef int add_special_words(Words* words) except -1
cdef Vocabulary freeze(Words* words)


cdef inline Word find_word(const WordView* view, Text text) noexcept nogil:
    """The number that a word of running text has. A word spelled like a marker is unknown."""
    cdef Word word = view.slots[slot_of(view, text)]
    return <Word>UNKNOWN if word == NONE or word < FIRST_PLAIN_WORD else word
