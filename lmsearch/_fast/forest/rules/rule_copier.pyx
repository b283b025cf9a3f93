"""Copies parts of an outline into a graph that has its own rules."""

cimport cython

from ..core cimport NONE, Words


@cython.final
cdef class RuleCopier:
    def __cinit__(self, Outline outline not None, Graph graph not None):
        cdef size_t table
        self.outline, self.graph = outline, graph
        self.renumberings.resize(outline.tables.size())
        for table in range(outline.tables.size()):
            self.renumberings[table].reset()

    cdef Py_ssize_t copy_rule(self, Index rule, Origin origin) except -1 nogil:
        cdef Renumbering* own = &self.renumberings[OWN_TABLE]
        cdef Index copy = self.graph.table.copy(
            <RuleTable>self.outline.tables[origin.table], rule, &self.renumberings[origin.table]
        )
        if origin.table == OWN_TABLE and self.outline.graph.table.has_payloads:
            with gil:
                copy_payload(self.outline.graph.table, rule, self.graph.table, copy)
        if origin.extra != NONE:  # The copy is the last rule, so its features can still grow.
            self.graph.table.copy_features(self.outline.graph.table, origin.extra, own)
            self.graph.table.rules[copy].features.end = self.graph.table.feature_values.size()
        return copy

    cdef Py_ssize_t copy_token(self, Token token, Index table) except -1 nogil:
        cdef Words* words = &(<RuleTable>self.outline.tables[table]).words
        return renumber(token, words, &self.graph.table.words, &self.renumberings[table].words)

    cdef Py_ssize_t finish_cell(self, Index cell) except -1 nogil:
        """Ends the graph's next cell, with the label and span of one of the outline's."""
        cdef Cell source = self.outline.graph.cells[cell]
        if source.label != NONE:
            source.label = self.graph.labels.add(self.outline.graph.labels.spelling(source.label))
        return self.graph.finish_cell(source.label, source.span)


cdef int copy_payload(RuleTable source, Index rule, RuleTable target, Index copy) except -1:
    if rule in source.payloads:
        target.set_payload(copy, source.payloads[rule])
    return 0
