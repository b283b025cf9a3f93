"""The rules that a product is made of: the shared ones as they are, and copies of its own."""

cimport cython
from cpython.ref cimport PyObject
from libcpp.vector cimport vector

from ..core cimport NONE, Index, assign


@cython.final
cdef class RuleStock:
    """With ranked rules it knows their estimates, and reads each bundle best first."""

    cdef RuleTable own  # It starts as the outline's, and only grows.
    cdef tuple tables
    cdef vector[PyObject*] in_reach  # The tables, without the GIL.
    cdef vector[Renumbering] renumberings  # By table.
    cdef Deficits ranked  # Or None.
    cdef vector[ScoredRule] own_ranks

    def __cinit__(self, Outline outline not None, Deficits ranked):
        self.own, self.ranked = outline.graph.table.clone(), ranked
        self.tables = (self.own, *outline.shared)
        self.renumberings.resize(len(self.tables))
        for table in self.tables:
            self.renumberings[self.in_reach.size()].reset()
            self.in_reach.push_back(<PyObject*>table)
        if ranked is not None:
            assign(self.own_ranks, (<RuleRanking>ranked.rankings[OWN_TABLE]).sorted)

    cdef inline ScoredRule at(self, Index table, Index position) noexcept nogil:
        if self.ranked is None:
            return ScoredRule(0, position, 0)
        if table == OWN_TABLE:
            return self.own_ranks[position]
        return ranked_rules(self.ranked, table)[position]

    cdef inline double extra_score(self, Origin origin) noexcept nogil:
        return 0 if origin.extra == NONE else self.at(OWN_TABLE, origin.extra).score

    cdef int begin_copy(self, Index table, Index rule) except -1 nogil:
        return self.own.copy_draft(<RuleTable>self.in_reach[table], rule, &self.renumberings[table])

    cdef Py_ssize_t finish_copy(self, Index table, ScoredRule rule, double bonus) except -1 nogil:
        cdef double score = (<RuleTable>self.in_reach[table]).rules[rule.rule].score
        self.own.draft_index.bonus += bonus
        cdef Index copy = self.finish(score + bonus, rule.score + bonus)
        if table == OWN_TABLE and self.own.has_payloads:
            with gil:
                copy_payload(self.own, rule.rule, self.own, copy)
        return copy

    cdef Py_ssize_t finish(self, double score, double estimate) except -1 nogil:
        if self.ranked is not None:
            self.own_ranks.push_back(ScoredRule(estimate, self.own.rules.size(), 0))
        return self.own.finish(score)

    cdef Py_ssize_t own_token(self, Index table, Token word) except -1 nogil:
        return self.own.words.add((<RuleTable>self.in_reach[table]).words.spelling(word))
