"""Batch MIRA (Cherry and Foster, 2012).

For each sentence in turn, the weights move just enough to rank a *hope*, which both the model and
the metric like, above a *fear*, which only the model likes. A sentence's BLEU is measured
together with a decaying sum of the sentences before it.
"""

cimport cython
from libc.math cimport INFINITY
from libcpp.vector cimport vector

from ..core cimport Index, Interrupts, address, copy_into

import numpy as np

cdef double DECAY = 0.999


cdef struct Choice:
    Candidate candidate
    double score
    double gain  # In the metric, scaled up to about a sentence's worth of words.
    double merit


@cython.final
cdef class Mira:
    """The pool must not grow while one is in use."""

    cdef Pool pool
    cdef double most_step
    cdef vector[double] weights
    cdef vector[double] timed_changes  # Each change, times the number of visits before it.
    cdef vector[double] difference  # It is all zeros between updates.
    cdef vector[Index] fixed  # The features whose weights stay as they are.
    cdef size_t visits
    cdef Totals background

    def __cinit__(self, Pool pool not None, weights, double most_step, fixed):
        cdef size_t size = pool.features.size()
        cdef const double* start = <const double*>address(weights, "float64", size)
        self.pool, self.most_step, self.background = pool, most_step, totals_of(1)
        self.weights.assign(start, start + size)
        self.timed_changes.resize(size)
        self.difference.resize(size)
        self.fixed = [range(size)[feature] for feature in fixed]

    def run_epoch(self, sentences):
        """Visits sentences in this order. Returns the mean of the weights after every visit yet."""
        cdef vector[Index] order = sentences
        cdef Interrupts interrupts
        cdef Index sentence
        with nogil:
            for sentence in order:
                interrupts.check()
                self.pool.by_sentence.at(sentence)
                self.visit(self.pool.by_sentence[sentence])
        weights = copy_into(np.empty(self.weights.size()), self.weights.data())
        return weights - copy_into(np.empty_like(weights), self.timed_changes.data()) / self.visits

    cdef void visit(self, vector[Index]& candidates) noexcept nogil:
        cdef Choice hope, fear, best, choice
        cdef Index number
        hope.merit = fear.merit = best.merit = -INFINITY
        for number in candidates:
            choice.candidate = self.pool.candidate(number)
            choice.score = score_of(choice.candidate, self.weights.data())
            choice.gain = self.gain_of(choice.candidate.statistics)
            keep_better(&hope, &choice, choice.score + choice.gain)
            keep_better(&fear, &choice, choice.score - choice.gain)
            keep_better(&best, &choice, choice.score)
        if best.merit > -INFINITY:
            self.update(&hope, &fear)
            self.remember(best.candidate.statistics)
        self.visits += 1

    cdef inline double gain_of(self, const Statistics* statistics) noexcept nogil:
        cdef Totals totals = self.background
        add_to(&totals, statistics)
        return self.pool.references.quality_of(&totals) * totals.reference_length

    cdef void update(self, const Choice* hope, const Choice* fear) noexcept nogil:
        cdef Index feature
        cdef double loss = hope.gain - fear.gain - (hope.score - fear.score)
        add_values(self.difference.data(), hope.candidate, 1)
        add_values(self.difference.data(), fear.candidate, -1)
        for feature in self.fixed:
            self.difference[feature] = 0
        cdef double norm = (
            score_of(hope.candidate, self.difference.data())
            - score_of(fear.candidate, self.difference.data())
        )
        cdef double step = min(self.most_step, loss / norm) if loss > 0 and norm > 0 else 0
        self.take_step(hope.candidate, step)
        self.take_step(fear.candidate, step)

    cdef void take_step(self, Candidate candidate, double step) noexcept nogil:
        """Along `difference`, for the candidate's features, which it clears there."""
        cdef const Value* value = candidate.values
        while value != candidate.end:
            self.weights[value.feature] += step * self.difference[value.feature]
            self.timed_changes[value.feature] += self.visits * step * self.difference[value.feature]
            self.difference[value.feature] = 0
            value += 1

    cdef void remember(self, const Statistics* statistics) noexcept nogil:
        cdef int n
        self.background.length *= DECAY
        self.background.reference_length *= DECAY
        for n in range(<int>ORDER):
            self.background.matches[n] *= DECAY
            self.background.ngrams[n] *= DECAY
        add_to(&self.background, statistics)


def pool_quality(Pool pool not None, weights):
    """That of the candidates which these weights rank first, as `References.quality`."""
    cdef const double* values = <const double*>address(weights, "float64", pool.features.size())
    cdef Totals totals = totals_of(0)
    cdef Choice best, choice
    cdef size_t sentence
    cdef Index number
    with nogil:
        for sentence in range(pool.by_sentence.size()):
            best.merit = -INFINITY
            for number in pool.by_sentence[sentence]:
                choice.candidate = pool.candidate(number)
                keep_better(&best, &choice, score_of(choice.candidate, values))
            if best.merit > -INFINITY:
                add_to(&totals, best.candidate.statistics)
    return 100 * pool.references.quality_of(&totals)


cdef inline void keep_better(Choice* kept, const Choice* choice, double merit) noexcept nogil:
    if merit > kept.merit:
        kept[0] = choice[0]
        kept.merit = merit


cdef inline void add_values(double* sums, Candidate candidate, double sign) noexcept nogil:
    cdef const Value* value = candidate.values
    while value != candidate.end:
        sums[value.feature] += sign * value.value
        value += 1
