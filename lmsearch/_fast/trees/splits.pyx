"""Builds the trees of syntactic distances: Cartesian trees, in one pass with a stack."""

from libc.stdint cimport int64_t
from libcpp.vector cimport vector

from ..core cimport address

import numpy as np


def split_spans(distances, lengths):
    """The start and stop of the span that each split point divides, for a padded batch.

    Of equal distances the first splits first. The padding gets empty spans.
    """
    cdef size_t count = len(lengths)
    cdef size_t width = distances.shape[1]
    if count and not 1 <= lengths.min() <= lengths.max() <= width + 1:
        raise ValueError("the lengths do not fit the distances")
    spans = np.zeros((2, count, width), np.int64)
    cdef const double* heights = <const double*>address(distances, "float64", count * width)
    cdef const int64_t* words = <const int64_t*>address(lengths, "int64", count)
    cdef int64_t* starts = <int64_t*>address(spans, "int64", 2 * count * width)
    cdef int64_t* stops = starts + count * width
    cdef size_t row, first
    with nogil:
        for row in range(count):
            first = row * width
            split_sentence(heights + first, words[row], starts + first, stops + first)
    return spans[0], spans[1]


cdef int split_sentence(
    const double* heights, size_t words, int64_t* starts, int64_t* stops
) except -1 nogil:
    cdef vector[size_t] unfinished  # The points whose spans are still open, widest first.
    cdef size_t point
    for point in range(words - 1):
        while not unfinished.empty() and heights[unfinished.back()] < heights[point]:
            stops[unfinished.back()] = point + 1
            unfinished.pop_back()
        starts[point] = 0 if unfinished.empty() else unfinished.back() + 1
        stops[point] = words
        unfinished.push_back(point)
    return 0
