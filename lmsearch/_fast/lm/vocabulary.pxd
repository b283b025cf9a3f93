from ..core cimport (
    NONE,
    Text,
    Word,
    Words,
    WordView,
    hash_text,
    prefetch,
    same_text,
    scale,
    slot_of,
    spelling_of,
)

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


cdef inline void find_words(
    const WordView* view, const Text* texts, size_t count, Word* words
) noexcept nogil:
    """`find_word` for each text, in stages, so that their cache misses overlap."""
    cdef size_t i
    for i in range(count):
        words[i] = scale(hash_text(texts[i]), view.slot_count)
        prefetch(view.slots + words[i])
    for i in range(count):
        words[i] = min(view.slots[words[i]], <Word>view.count - 1)
        prefetch(view.starts + words[i])
    for i in range(count):
        prefetch(view.spellings + view.starts[words[i]])
    for i in range(count):
        if words[i] < FIRST_PLAIN_WORD or not same_text(spelling_of(view, words[i]), texts[i]):
            words[i] = find_word(view, texts[i])
