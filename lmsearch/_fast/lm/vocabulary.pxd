from ..core cimport (
    NONE,
    Index,
    Text,
    Word,
    Words,
    WordView,
    hash_text,
    prefetch,
    same_text,
    scale,
    short_text_bits,
    size_of,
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
    WORDS_PER_LOOKUP = 256

cdef struct WordSearch:
    size_t slot
    Index text
    Word word  # What the slot holds.


cdef class Vocabulary:
    cdef WordView view
    cdef readonly object spellings, starts, slots


cdef int add_special_words(Words* words) except -1
cdef Vocabulary freeze(Words* words)


cdef inline Word find_word(const WordView* view, Text text) noexcept nogil:
    """The number that a word of running text has. A word spelled like a marker is unknown."""
    cdef size_t slot = scale(hash_text(text), view.slot_count)
    while not ends_search(view, view.slots[slot], text):
        slot = slot + 1 if slot + 1 < view.slot_count else 0
    return plain_or_unknown(view.slots[slot])


cdef inline bint ends_search(const WordView* view, Word word, Text text) noexcept nogil:
    """A word is empty only if its `MappedFile` has become zeros, which leaves no free slot."""
    if word == NONE:
        return True
    cdef Text spelling = spelling_of(view, word)
    if spelling.start == spelling.end:
        return True
    if not 0 < size_of(text) <= 8:
        return same_text(spelling, text)
    spelling.end = spelling.start + min(size_of(spelling), 8u)
    return (size_of(spelling_of(view, word)) == size_of(text)) & (
        short_text_bits(spelling) == short_text_bits(text)
    )


cdef inline Word plain_or_unknown(Word word) noexcept nogil:
    return <Word>UNKNOWN if word == NONE or word < FIRST_PLAIN_WORD else word


cdef inline void find_words(
    const WordView* vocabulary, const Text* texts, size_t count, Word* words
) noexcept nogil:
    """The number of each of at most WORDS_PER_LOOKUP texts, or NONE.

    They try a slot each, in stages, so that their cache misses overlap, and then the next slot.
    """
    cdef WordView view = vocabulary[0]
    cdef WordSearch[WORDS_PER_LOOKUP] searches
    cdef WordSearch search
    cdef size_t i, searching
    for i in range(count):
        searches[i].text, searches[i].slot = i, scale(hash_text(texts[i]), view.slot_count)
        prefetch(view.slots + searches[i].slot)
    while count:
        for i in range(count):
            searches[i].word = view.slots[searches[i].slot]
            prefetch(view.starts + min(searches[i].word, view.count))
        for i in range(count):
            prefetch(view.spellings + view.starts[min(searches[i].word, view.count)])
        searching, count = count, 0
        for i in range(searching):
            search = searches[i]
            words[search.text] = search.word
            search.slot = search.slot + 1 if search.slot + 1 < view.slot_count else 0
            searches[count] = search
            count += not ends_search(&view, search.word, texts[search.text])
