"""An exact hash map from two indices to a third, by linear probing."""

from libcpp.vector cimport vector


cdef struct PairSlot:
    Index first
    Index second
    Index value  # NONE in an empty slot.

cdef cppclass PairMap:
    vector[PairSlot] slots  # At most half full. Call `reset` before anything else.
    size_t count

    inline int reset(size_t expected) except -1 nogil:
        """Empties the map and makes room for `expected` pairs."""
        cdef size_t size = 2 * expected + 8
        this.slots.reserve(size)
        prefer_huge_pages(this.slots.data(), size * sizeof(PairSlot))
        this.slots.clear()
        this.slots.resize(size, PairSlot(0, 0, NONE))
        this.count = 0
        return 0

    inline PairSlot* home(Index first, Index second) noexcept nogil:
        return &this.slots[scale(hash_pair(first, second), this.slots.size())]

    inline void expect(Index first, Index second) noexcept nogil:
        prefetch(this.home(first, second))

    inline PairSlot* slot(Index first, Index second) noexcept nogil:
        """The slot that holds the pair, or the empty one where it belongs."""
        cdef PairSlot* slot = this.home(first, second)
        while slot.value != NONE and (slot.first != first or slot.second != second):
            slot = &this.slots[0] if slot == &this.slots.back() else slot + 1
        return slot

    inline Index get(Index first, Index second) noexcept nogil:
        """The pair's value, or NONE."""
        return this.slot(first, second).value

    inline Py_ssize_t setdefault(Index first, Index second, Index value) except -1 nogil:
        """The pair's value, which becomes `value` if it had none."""
        if 2 * this.count >= this.slots.size():
            this.reserve(2 * this.count)
        cdef PairSlot* slot = this.slot(first, second)
        if slot.value == NONE:
            slot[0] = PairSlot(first, second, value)
            this.count += 1
        return slot.value

    inline int reserve(size_t expected) except -1 nogil:
        cdef PairMap larger
        cdef PairSlot old
        larger.reset(max(expected, this.count))
        for old in this.slots:
            if old.value != NONE:
                larger.slot(old.first, old.second)[0] = old
        this.slots.swap(larger.slots)
        return 0
