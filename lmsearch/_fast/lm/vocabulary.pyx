"""A language model's words, read-only, in arrays that can lie in a mapped file."""

from ..core cimport Index, Text, address, copy_into, size_of, spelling_of, text_of

import numpy as np

SPECIAL_WORDS = ("<unk>", "<s>", "</s>")


cdef class Vocabulary:
    """A sequence of words, starting with `SPECIAL_WORDS`.

    Bytes that are not UTF-8, which KenLM allows, appear as Python's surrogate escapes.
    """

    def __cinit__(self, spellings, starts, slots):
        self.spellings, self.starts, self.slots = spellings, starts, slots
        self.view.spellings = <const char*>address(spellings, "uint8", 0)
        self.view.starts = <const Index*>address(starts, "uint32", FIRST_PLAIN_WORD + 1)
        self.view.slots = <const Word*>address(slots, "uint32", starts.size)
        self.view.count = starts.size - 1
        self.view.slot_count = slots.size
        if starts[-1] > spellings.size or np.any(starts[:-1] > starts[1:]):
            raise ValueError("the words overlap")
        if slots.max() != NONE or (slots + np.uint32(1)).max() > self.view.count:
            raise ValueError("the word table is inconsistent")

    @staticmethod
    def of(spellings):
        """The special words, and then the others in the order given."""
        cdef Words words
        add_special_words(&words)
        for spelling in spellings:
            encoded = str.encode(spelling, errors="surrogateescape")
            words.add(text_in(encoded))
        return freeze(&words)

    def __reduce__(self):
        return Vocabulary, (self.spellings, self.starts, self.slots)

    def __iter__(self):
        return map(self.__getitem__, range(self.view.count))

    def __len__(self):
        return self.view.count

    def __getitem__(self, Py_ssize_t word):
        if not 0 <= word < <Py_ssize_t>self.view.count:
            raise IndexError("no word has this number")
        cdef Text text = spelling_of(&self.view, word)
        return text.start[:size_of(text)].decode("utf-8", "surrogateescape")

    def find(self, str spelling not None):
        """The number of a word or special word, or None."""
        cdef Word word = self.view.slots[slot_of(&self.view, text_of(spelling))]
        return None if word == NONE else word

    def numbers_in(self, Vocabulary other not None):
        """Each word's number in another vocabulary, as an array."""
        numbers = np.arange(self.view.count, dtype=np.uint32)
        cdef Word* out = <Word*>address(numbers, "uint32", self.view.count)
        cdef size_t word
        for word in range(FIRST_PLAIN_WORD, self.view.count):
            out[word] = find_word(&other.view, spelling_of(&self.view, word))
        return numbers


cdef inline Text text_in(bytes data):
    cdef const char* start = data
    return Text(start, start + len(data))


cdef int add_special_words(Words* words) except -1:
    for spelling in SPECIAL_WORDS:
        words.add(text_of(spelling))
    return 0


cdef Vocabulary freeze(Words* words):
    words.rehash(2 * words.size())
    return Vocabulary(
        copy_into(np.empty(words.starts.back(), np.uint8), words.spellings.data()),
        copy_into(np.empty(words.starts.size(), np.uint32), words.starts.data()),
        copy_into(np.empty(words.slots.size(), np.uint32), words.slots.data()),
    )
