"""A suffix array, which finds every occurrence of a run of words (Lopez, 2007)."""

cimport cython
from libcpp.vector cimport vector

from ..core cimport address, prefetch

import numpy as np

cdef enum:
    LOOKAHEAD = 6


def sort_suffixes(words):
    """The positions of a text that ends with NO_WORD, by a radix sort of their first words."""
    cdef const Word* text = <const Word*>address(words, "uint32", 1)
    cdef size_t size = words.size
    cdef size_t kinds = words.max() + 1
    cdef size_t depth
    order, spare = np.arange(size, dtype=np.uint32), np.empty(size, np.uint32)
    for depth in reversed(range(<size_t>SORTED_WORDS)):
        before, after = <Index*>address(order, "uint32", 0), <Index*>address(spare, "uint32", 0)
        with nogil:
            sort_by_word(text, size, kinds, depth, before, after)
        order, spare = spare, order
    return order


cdef int sort_by_word(
    const Word* text, size_t size, size_t kinds, size_t depth, const Index* before, Index* after
) except -1 nogil:
    """A stable counting sort by the word `depth` places on."""
    cdef vector[Index] starts
    cdef size_t index
    cdef Word word
    starts.resize(kinds + 1)
    for index in range(size):
        starts[text[min(index + depth, size - 1)] + 1] += 1
    for word in range(kinds):
        starts[word + 1] += starts[word]
    for index in range(size):
        word = text[min(before[index] + depth, size - 1)]
        after[starts[word]] = before[index]
        starts[word] += 1
    return 0


@cython.final
cdef class Suffixes:
    def __cinit__(self, words, order):
        self.owners, self.size = (words, order), words.size
        self.words = <const Word*>address(words, "uint32", 1)
        self.order = <const Index*>address(order, "uint32", self.size)

    cdef Range find(self, const Word* run, size_t length) noexcept nogil:
        """The part of `order` whose suffixes start like the run, as far as they are sorted."""
        length = min(length, <size_t>SORTED_WORDS)
        return Range(self.count_below(run, length, 0), self.count_below(run, length, 1))

    cdef Visits visits_to(self, Range suffixes) noexcept nogil:
        cdef Spread spread = spread_over(suffixes)
        cdef Visits visits = Visits(spread, spread, spread, width_of(suffixes))
        for _ in range(<int>LOOKAHEAD if visits.left else 0):
            take_next(&visits.near)
            prefetch(self.order + take_next(&visits.far))
            prefetch(self.order + take_next(&visits.far))
        return visits

    cdef Index count_below(self, const Word* run, size_t length, int limit) noexcept nogil:
        """How many suffixes compare with the run as less than `limit`."""
        cdef Index low = 0
        cdef Index high = self.size
        cdef Index middle
        while low < high:
            middle = low + (high - low) // 2
            if compare_run(self.words + self.order[middle], run, length) < limit:
                low = middle + 1
            else:
                high = middle
        return low


cdef inline int compare_run(const Word* text, const Word* run, size_t length) noexcept nogil:
    """No run holds NO_WORD, so this never reads past the end of a sentence."""
    cdef size_t index
    for index in range(length):
        if text[index] != run[index]:
            return -1 if text[index] < run[index] else 1
    return 0


cdef Spread spread_over(Range numbers) noexcept nogil:
    """One Fibonacci number's strides round the next leave even spaces, wherever they stop."""
    cdef Spread spread = Spread(numbers, 1, 1, 0)
    while spread.circle < width_of(numbers):
        spread.stride, spread.circle = spread.circle, spread.stride + spread.circle
    return spread


cdef inline Index take_next(Spread* spread) noexcept nogil:
    """The range must not be empty."""
    while True:
        spread.offset += spread.stride
        spread.offset -= spread.circle if spread.offset >= spread.circle else 0
        if spread.offset < width_of(spread.numbers):
            return spread.numbers.begin + spread.offset


cdef inline Index visit_next(Suffixes suffixes, Visits* visits, Index* soon) noexcept nogil:
    """The next position. `soon` gets a later one, for the caller to ask for its own memory."""
    prefetch(suffixes.order + take_next(&visits.far))
    soon[0] = suffixes.order[take_next(&visits.near)]
    prefetch(suffixes.words + soon[0])
    visits.left -= 1
    return suffixes.order[take_next(&visits.now)]
