from libcpp.vector cimport vector

from ..core cimport Index, Range

cdef struct ScoredRule:
    double score  # Everything that does not depend on the children.
    Index rule
    Index pieces  # For the subclass, which may keep more about the rule.


cdef class RuleRanking:
    cdef vector[ScoredRule] sorted  # Parallel to a table's rules, each bundle best first.

    cdef int want(self, Range rules) except -1 nogil
    cdef int flush(self) except -1 nogil
