"""The translations that tuning has seen, as their features and their counts for BLEU."""

cimport cython
from libcpp.algorithm cimport sort
from libcpp.string cimport string
from libcpp.vector cimport vector

from ..core cimport Index, Text, Words, address, copy_into, str_of, text_of

import numpy as np


# A record is a head, and then values in order of feature. Equal records are kept once.
cdef struct Head:
    Index sentence
    Statistics statistics

cdef struct Value:
    Index feature
    float value

cdef struct Candidate:
    const Statistics* statistics
    const Value* values
    const Value* end


cdef bint comes_first(Value one, Value other) noexcept nogil:
    return one.feature < other.feature


@cython.final
cdef class Pool:
    cdef References references
    cdef Words features
    cdef Words records
    cdef vector[vector[Index]] by_sentence

    def __cinit__(self, References references not None):
        self.references = references
        self.by_sentence.resize(len(references))

    def __len__(self):
        return self.records.size()

    @property
    def sentences(self):
        return self.by_sentence.size()

    def feature_names(self):
        """In the order that an array of weights has them."""
        return [str_of(self.features.spelling(n)) for n in range(self.features.size())]

    def add(self, Index sentence, str text not None, features):
        cdef vector[Value] values
        cdef string record
        cdef Head head
        head.sentence = sentence
        self.references.compare(sentence, text, &head.statistics)
        for name, value in features.items():
            if value:
                values.push_back(Value(self.features.add(text_of(name)), value))
        sort(values.begin(), values.end(), &comes_first)
        record.append(<const char*>&head, sizeof(head))
        record.append(<const char*>values.data(), values.size() * sizeof(Value))
        self.add_record(Text(record.data(), record.data() + record.size()))

    def arrays(self):
        """The records end to end, and where each starts and the last ends."""
        if not self.records.size():
            return np.zeros(0, np.uint8), np.zeros(1, np.uint32)
        starts = copy_into(np.empty(len(self) + 1, np.uint32), self.records.starts.data())
        return copy_into(np.empty(starts[-1], np.uint8), self.records.spellings.data()), starts

    def restore(self, feature_names, records, starts):
        """Fills an empty pool from another's `feature_names` and `arrays`."""
        cdef const char* data = <const char*>address(records, "uint8", starts.max())
        cdef const Index* start = <const Index*>address(starts, "uint32", 1)
        cdef size_t index
        sizes = np.diff(starts.astype(np.int64)) - <long>sizeof(Head)
        if starts[0] or np.any(sizes < 0) or np.any(sizes % <long>sizeof(Value)):
            raise ValueError("a record has a wrong size")
        for name in feature_names:
            self.features.add(text_of(name))
        for index in range(sizes.size):
            self.add_record(Text(data + start[index], data + start[index + 1]))

    cdef int add_record(self, Text record) except -1:
        cdef Index sentence = (<const Head*>record.start).sentence
        cdef const Value* value = <const Value*>(record.start + sizeof(Head))
        cdef size_t known = self.records.size()
        while value != <const Value*>record.end and value.feature < self.features.size():
            value += 1
        if value != <const Value*>record.end or sentence >= self.by_sentence.size():
            raise ValueError("a record has an unknown sentence or feature")
        if self.records.add(record) == known:
            self.by_sentence[sentence].push_back(known)
        return 0

    cdef inline Candidate candidate(self, Index number) noexcept nogil:
        cdef Text record = self.records.spelling(number)
        return Candidate(
            &(<const Head*>record.start).statistics,
            <const Value*>(record.start + sizeof(Head)),
            <const Value*>record.end,
        )


cdef inline double score_of(Candidate candidate, const double* weights) noexcept nogil:
    cdef const Value* value = candidate.values
    cdef double score = 0
    while value != candidate.end:
        score += weights[value.feature] * value.value
        value += 1
    return score
