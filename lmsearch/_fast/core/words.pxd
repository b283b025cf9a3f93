"""Numbers byte strings in order of first appearance, in three flat arrays."""

from libc.stdint cimport uint32_t, uint64_t, uintptr_t
from libc.string cimport memcpy
from libcpp.vector cimport vector


cdef struct WordView:
    const char* spellings  # All the words, end to end.
    const Index* starts  # Where each begins, and then where the last ends.
    const Word* slots  # A hash table of word numbers, with NONE in at least one slot.
    size_t count
    size_t slot_count


cdef inline uint64_t short_text_bits(Text text) noexcept nogil:
    """Tells apart all texts of one size, from 1 to 8 bytes. It has no branch to mispredict."""
    cdef size_t size = size_of(text)
    cdef const unsigned char* data = <const unsigned char*>text.start
    cdef uint32_t low, high, spare = 0
    cdef uintptr_t has_four = -<uintptr_t>(size >= 4)
    cdef uintptr_t wide = <uintptr_t>data & has_four | <uintptr_t>&spare & ~has_four
    memcpy(&low, <const char*>wide, 4)
    memcpy(&high, <const char*>wide + ((size - 4) & has_four), 4)
    low |= (data[0] | data[size // 2] << 8 | data[size - 1] << 16) & ~has_four
    return <uint64_t>high << 32 | low


cdef inline uint64_t hash_text(Text text) noexcept nogil:
    """Stored models hold tables built on this hash, so it cannot change."""
    cdef uint64_t eight, hash = size_of(text) * GOLDEN
    while size_of(text) > 8:
        memcpy(&eight, text.start, 8)
        hash = (hash ^ eight) * GOLDEN
        hash ^= hash >> 32
        text.start += 8
    hash = (hash ^ (short_text_bits(text) if size_of(text) else 0)) * GOLDEN
    return (hash ^ (hash >> 32)) * GOLDEN


cdef inline Text spelling_of(const WordView* view, Word word) noexcept nogil:
    return Text(view.spellings + view.starts[word], view.spellings + view.starts[word + 1])


cdef inline size_t slot_of(const WordView* view, Text text) noexcept nogil:
    """The slot that holds the word, or the empty one where it belongs."""
    cdef size_t slot = scale(hash_text(text), view.slot_count)
    while view.slots[slot] != NONE and not same_text(spelling_of(view, view.slots[slot]), text):
        slot = slot + 1 if slot + 1 < view.slot_count else 0
    return slot


cdef cppclass Words:
    vector[char] spellings
    vector[Index] starts
    vector[Word] slots
    WordView view  # Of the three vectors.

    inline void __init__() noexcept nogil:
        this.view = WordView(NULL, NULL, NULL, 0, 0)

    inline size_t size() noexcept nogil:
        return this.view.count

    inline Text spelling(Word word) noexcept nogil:
        return spelling_of(&this.view, word)

    inline Word find(Text text) noexcept nogil:
        """The word's number, or NONE."""
        return this.slots[slot_of(&this.view, text)] if this.view.count else NONE

    inline Py_ssize_t add(Text text) except -1 nogil:
        """The word's number, which is the next one if the word is new."""
        if 2 * this.view.count >= this.view.slot_count:
            this.rehash(4 * this.view.count + 16)
        cdef size_t slot = slot_of(&this.view, text)
        if this.slots[slot] == NONE:
            this.append(text)
            this.slots[slot] = this.view.count - 1
        return this.slots[slot]

    inline int add_all(Words* other) except -1 nogil:
        cdef Word word
        for word in range(other.size()):
            this.add(other.spelling(word))
        return 0

    inline int append(Text text) except -1 nogil:
        cdef Index start = this.starts[this.view.count]
        cdef Index end = as_index(start + size_of(text))
        this.spellings.resize(end + <size_t>1)  # Never empty, so never a null pointer.
        this.view.spellings = this.spellings.data()
        memcpy(&this.spellings[start], text.start, size_of(text))
        this.starts.push_back(end)
        this.view.starts = this.starts.data()
        this.view.count += 1
        return 0

    inline int rehash(size_t slot_count) except -1 nogil:
        cdef vector[Word] slots
        cdef Word word
        slots.resize(slot_count, NONE)
        this.starts.resize(this.view.count + 1)
        this.slots.swap(slots)
        this.view.slots = this.slots.data()
        this.view.slot_count = slot_count
        for word in range(this.view.count):
            this.slots[slot_of(&this.view, this.spelling(word))] = word
        return 0
