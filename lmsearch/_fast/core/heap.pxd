"""A binary max-heap of scored items. Equal scores come out in the same order on every run."""

from libcpp.vector cimport vector


cdef struct HeapItem:
    double score
    Index what  # The two indices mean what the heap's owner says.
    Index which

cdef cppclass Heap:
    vector[HeapItem] items

    inline bint empty() noexcept nogil:
        return this.items.empty()

    inline bint beats(double score) noexcept nogil:
        """Whether some item has a higher score."""
        return not this.items.empty() and this.items[0].score > score

    inline int push(double score, Index what, Index which) except -1 nogil:
        cdef HeapItem item = HeapItem(score, what, which)
        append(this.items, item)
        this.lift(this.items.size() - 1, item)
        return 0

    inline HeapItem pop() noexcept nogil:
        cdef HeapItem best = this.items[0]
        cdef HeapItem last = this.items.back()
        cdef HeapItem* items = this.items.data()
        cdef size_t size = this.items.size() - 1
        cdef size_t hole = 0
        cdef size_t child = 1
        # The hole sinks all the way, which needs no unpredictable branch.
        while child < size:
            child += items[child + 1].score > items[child].score
            items[hole] = items[child]
            hole = child
            child = 2 * hole + 1
        this.lift(hole, last)
        this.items.pop_back()
        return best

    inline void lift(size_t hole, HeapItem item) noexcept nogil:
        cdef HeapItem* items = this.items.data()
        while hole > 0 and items[(hole - 1) // 2].score < item.score:
            items[hole] = items[(hole - 1) // 2]
            hole = (hole - 1) // 2
        items[hole] = item
