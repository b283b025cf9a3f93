"""The words of a KenLM binary, which has its own numbers for them and may hold only hashes."""

from libc.float cimport FLT_MAX
from libc.math cimport signbit
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy

from ..core cimport (
    NONE,
    Index,
    Text,
    Word,
    address,
    hash_text,
    literal,
    parse_count,
    scale,
    size_of,
    spelling_of,
    take_prefix,
)

import numpy as np

cdef extern from *:
    const uint64_t MURMUR_FACTOR "0xC6A4A7935BD1E995ULL"

cdef enum:
    MURMUR_SHIFT = 47

# Starts the stand-in for a spelling that a file lacks. No word holds a space.
cdef const char* UNSPELLED = "<word "
cdef float LOG_ZERO_VALUE = LOG_ZERO


cdef class KenlmLookup(StagedStore):
    """What KenLM's stores share. A unigram's handle is our number for its word."""

    cdef Vocabulary hashes  # Of a file without its words: each is spelled by its hash's bytes.
    cdef const Word* their_number
    cdef readonly object their_numbers
    cdef readonly tuple tables

    def __cinit__(self, words, tables):
        """`words` has `spellings` or `hashes`, and `their_numbers`. Tables have a `count`."""
        self.vocabulary, self.hashes = words.spellings, words.hashes
        self.their_numbers = words.their_numbers
        self.tables = tuple(tables)
        self.order = len(self.tables)
        if (self.vocabulary is None) == (self.hashes is None) or not 2 <= self.order <= MAX_ORDER:
            raise ValueError("the store has an impossible shape")
        self.their_number = <const Word*>address(self.their_numbers, "uint32", self.word_count())
        if self.their_numbers.max() >= self.tables[0].count:
            raise ValueError("it has more words than unigrams")

    cdef Py_ssize_t number(self, Text word) except -1 nogil:
        cdef Word found
        self.number_many(&word, 1, &found)
        return found

    cdef int number_many(self, const Text* texts, size_t count, Word* words) except -1 nogil:
        cdef size_t done = 0
        cdef size_t size
        if self.hashes is None:
            return Store.number_many(self, texts, count, words)
        while done < count:
            size = min(count - done, <size_t>WORDS_PER_LOOKUP)
            find_hashed(&self.hashes.view, texts + done, size, words + done)
            done += size
        return 0

    cdef str spelling(self, Word word):
        if self.hashes is None:
            return self.vocabulary[word]
        return SPECIAL_WORDS[word] if word < FIRST_PLAIN_WORD else f"{UNSPELLED.decode()}{word}>"

    cpdef size_t word_count(self) noexcept:
        return (self.vocabulary if self.hashes is None else self.hashes).view.count


cdef void find_hashed(
    const WordView* view, const Text* texts, size_t count, Word* words
) noexcept nogil:
    cdef uint64_t[WORDS_PER_LOOKUP] hashes
    cdef Text[WORDS_PER_LOOKUP] keys
    cdef size_t i
    for i in range(count):
        hashes[i] = murmur(texts[i])
        keys[i] = Text(<const char*>&hashes[i], <const char*>&hashes[i] + sizeof(uint64_t))
    find_words(view, keys, count, words)
    for i in range(count):
        if plain_or_unknown(words[i]) == UNKNOWN:
            words[i] = number_in_stand_in(texts[i], view.count)


cdef Word number_in_stand_in(Text text, size_t word_count) noexcept nogil:
    cdef size_t word
    if take_prefix(&text, literal(UNSPELLED)) and size_of(text):
        if parse_count(Text(text.start, text.end - 1), &word) and word < word_count:
            return word
    return UNKNOWN


cdef uint64_t murmur(Text text) noexcept nogil:
    """Appleby's MurmurHash64A, with seed 0."""
    cdef uint64_t hash = size_of(text) * MURMUR_FACTOR
    cdef uint64_t block
    cdef size_t place
    while size_of(text) >= sizeof(block):
        memcpy(&block, text.start, sizeof(block))
        hash = (hash ^ fold(block * MURMUR_FACTOR) * MURMUR_FACTOR) * MURMUR_FACTOR
        text.start += sizeof(block)
    if size_of(text):
        for place in range(size_of(text)):
            hash ^= <uint64_t><uint8_t>text.start[place] << 8 * place
        hash *= MURMUR_FACTOR
    return fold(fold(hash) * MURMUR_FACTOR)


cdef inline uint64_t fold(uint64_t bits) noexcept nogil:
    return bits ^ bits >> MURMUR_SHIFT


def kenlm_hashes(Vocabulary vocabulary not None):
    """KenLM's hash of each word."""
    hashes = np.empty(vocabulary.view.count, np.uint64)
    cdef uint64_t* out = <uint64_t*>address(hashes, "uint64", 0)
    cdef size_t word
    for word in range(vocabulary.view.count):
        out[word] = murmur(spelling_of(&vocabulary.view, word))
    return hashes


def vocabulary_within(data, starts, ends):
    """The special words, and then these slices of some bytes, which are trusted to differ."""
    cdef const char* text = <const char*>address(data, "uint8", ends.max(initial=0))
    cdef const Index* start = <const Index*>address(starts, "uint32", len(ends))
    if np.any(starts >= ends):
        raise ValueError("a word is empty")
    special = Vocabulary.of([])
    offsets = np.append(special.starts, special.starts[-1] + np.cumsum(ends - starts, dtype="u4"))
    spellings = np.pad(special.spellings, (0, int(offsets[-1] - special.starts[-1])))
    cdef char* out = <char*>address(spellings, "uint8", 0)
    cdef const Index* offset = <const Index*>address(offsets, "uint32", 0) + FIRST_PLAIN_WORD
    cdef size_t i
    for i in range(len(ends)):
        memcpy(out + offset[i], text + start[i], offset[i + 1] - offset[i])
    return Vocabulary(spellings, offsets, slots_for(spellings, offsets))


cdef slots_for(spellings, starts):
    """Compares no words, which makes it several times faster than adding them one by one."""
    cdef WordView view
    view.spellings = <const char*>address(spellings, "uint8", 0)
    view.starts = <const Index*>address(starts, "uint32", 0)
    view.count = len(starts) - 1
    view.slot_count = 2 * view.count
    slots = np.full(view.slot_count, NONE, np.uint32)
    cdef Word* slot_at = <Word*>address(slots, "uint32", 0)
    cdef size_t word, slot
    for word in range(view.count):
        slot = scale(hash_text(spelling_of(&view, word)), view.slot_count)
        while slot_at[slot] != NONE:
            slot = slot + 1 if slot + 1 < view.slot_count else 0
        slot_at[slot] = word
    return slots


cdef inline void set_kenlm_values(Entry* entry, float prob, float backoff) noexcept nogil:
    """A backoff of minus zero marks an n-gram that nothing continues. Adding 0 drops that sign."""
    entry.prob = entry.rest = without_infinity(prob)
    entry.backoff = backoff + <float>0
    entry.extends = EXTENDS_RIGHT * ((backoff != 0) | (signbit(backoff) == 0))


cdef inline float without_infinity(float score) noexcept nogil:
    return LOG_ZERO_VALUE if score < -FLT_MAX else score + <float>0


cdef inline bint has_usable_values(const Entry* entry) noexcept nogil:
    return abs(entry.prob) <= FLT_MAX and abs(entry.backoff) <= FLT_MAX and (
        abs(entry.rest) <= FLT_MAX
    )
