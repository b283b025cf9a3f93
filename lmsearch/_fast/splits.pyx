"""Builds the trees of syntactic distances: Cartesian trees, in one pass with a stack."""

from libc.stdint cimport int64_t
from libcpp.vector cimport vector

from .arrays cimport address

import numpy as np


def split_spans(distances, lengths):
    """The start and stop of the span that each gap splits, for a padded batch of sentences.

    Of equal distances the first splits first. The padding gets empty spans.
    """
    cdef size_t count = len(lengths)
    cdef size_t width = distances.shape[1]
    if count and not 1 <= lengths.min() <= lengths.max() <= width + 1:
        raise ValueError("the lengths do not fit the distances")
    spans = np.zeros((2, count, width), np.int64)
    cdef const double* gaps = <const double*>address(distances, "float64", count * width)
    cdef const int64_t* words = <const int64_t*>address(lengths, "int64", count)
    cdef int64_t* starts = <int64_t*>address(spans, "int64", 2 * count * width)
    cdef int64_t* stops = starts + count * width
    cdef size_t row
    with nogil:
        for row in range(count):
            split(gaps + row * width, words[row], starts + row * width, stops + row * width)
    return spans[0], spans[1]


cdef int split(const double* gaps, size_t words, int64_t* starts, int64_t* stops) except -1 nogil:
    cdef vector[size_t] unfinished  # The gaps whose spans are still open; the widest is first.
    cdef size_t gap
    for gap in range(words - 1):
        while not unfinished.empty() and gaps[unfinished.back()] < gaps[gap]:
            stops[unfinished.back()] = gap + 1
            unfinished.pop_back()
        starts[gap] = 0 if unfinished.empty() else unfinished.back() + 1
        stops[gap] = words
        unfinished.push_back(gap)
    return 0
