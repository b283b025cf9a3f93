"""Builds a graph with rules of its own from an outline: all of it, or what lies within a margin."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int64_t
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Interrupts, PairMap, Range, copy_into

import numpy as np

cpdef enum:
    SPAN_BITS = 31  # A span is one number: its length, and then this many bits for its start.


# Some rules with the same extra features, which are copied once for all the bundles that use them.
cdef struct Copy:
    double slack  # How far below the best a rule can be and still be wanted.
    Range rules  # In the new graph. Empty until they are copied.


def write_all(Outline outline not None, Graph graph=None):
    """Into a new graph, or after the cells of one that is given."""
    graph = Graph() if graph is None else graph
    cdef GraphWriter writer = GraphWriter(outline, None, INFINITY, graph)
    with nogil:
        writer.write()
    return writer.graph


def write_within(Deficits deficits not None, double margin):
    """The graph, and its cells' deficits and spans. A cell with no span has a negative number."""
    cdef GraphWriter writer = GraphWriter(deficits.outline, deficits, margin, Graph())
    with nogil:
        writer.write()
    cdef size_t cells = writer.spans.size()
    return (
        writer.graph,
        copy_into(np.empty(cells, np.float64), writer.kept_deficits.data()),
        copy_into(np.empty(cells, np.int64), writer.spans.data()),
    )


@cython.final
cdef class GraphWriter:
    cdef Outline outline
    cdef Graph source, graph
    cdef Deficits deficits  # None keeps everything.
    cdef double margin
    cdef vector[Copy] copies
    cdef vector[PairMap] copy_numbers  # By table: (first rule, extra) -> a copy.
    cdef RuleCopier copier
    cdef vector[Index] cell_of, children
    cdef vector[double] kept_deficits
    cdef vector[int64_t] spans
    cdef Interrupts interrupts

    def __cinit__(self, Outline outline, Deficits deficits, double margin, Graph graph):
        cdef size_t table
        self.outline = outline
        self.source = outline.graph
        self.deficits = deficits
        self.margin = margin
        self.graph = graph
        if self.source.table.index_count:  # Even if no rule is copied.
            graph.table.begin_indices(self.source.table.index_count)
        self.cell_of.resize(outline.root + 1, NONE)
        self.copy_numbers.resize(outline.tables.size())
        self.copier = RuleCopier(outline, self.graph)
        for table in range(outline.tables.size()):
            self.copy_numbers[table].reset(0)

    cdef int write(self) except -1 nogil:
        cdef Index index
        cdef Copy* copy
        for index in range(self.source.cells[self.outline.root].bundles.end):
            if self.is_wanted(index):
                copy = self.copy_of(index)
                if self.deficits is not None:
                    copy.slack = max(copy.slack, self.margin - self.deficits.of_bundle[index])
        for index in range(self.cell_of.size()):
            if self.deficits is None or self.deficits.of_cell[index] <= self.margin:
                self.cell_of[index] = self.write_cell(index)
        return 0

    cdef inline bint is_wanted(self, Index bundle) noexcept nogil:
        return self.deficits is None or self.deficits.of_bundle[bundle] <= self.margin

    cdef Copy* copy_of(self, Index bundle) except NULL nogil:
        cdef Origin origin = origin_of(self.outline, bundle)
        cdef Index number = self.copy_numbers[origin.table].setdefault(
            self.source.bundles[bundle].rules.begin, origin.extra, self.copies.size()
        )
        if number == self.copies.size():
            self.copies.push_back(Copy(0, Range(0, 0)))
        return &self.copies[number]

    cdef Py_ssize_t write_cell(self, Index number) except -1 nogil:
        cdef Cell cell = self.source.cells[number]
        cdef Index index
        for index in range(cell.bundles.begin, cell.bundles.end):
            self.interrupts.tick()
            if self.is_wanted(index):
                self.write_bundle(index)
        if self.deficits is not None:
            self.kept_deficits.push_back(self.deficits.of_cell[number])
            self.spans.push_back(
                ~<int64_t>number
                if cell.span.begin == NONE
                else <int64_t>(cell.span.end - cell.span.begin) << SPAN_BITS | cell.span.begin
            )
        return self.copier.finish_cell(number)

    cdef int write_bundle(self, Index index) except -1 nogil:
        cdef Bundle bundle = self.source.bundles[index]
        cdef Origin origin = origin_of(self.outline, index)
        cdef Copy* copy = self.copy_of(index)
        cdef Index position
        if copy.rules.begin == copy.rules.end:
            copy.rules.begin = self.graph.table.rules.size()
            if self.deficits is None:
                for position in range(bundle.rules.begin, bundle.rules.end):
                    if not self.is_dropped(origin.table, position):
                        self.copier.copy_rule(position, origin)
            else:
                self.copy_best(bundle.rules, origin, copy.slack)
            copy.rules.end = self.graph.table.rules.size()
        self.children.clear()
        for position in range(bundle.children, bundle.children + bundle.arity):
            self.children.push_back(self.cell_of[self.source.children[position]])
        return self.graph.add_bundle(copy.rules, self.children.data(), bundle.arity)

    cdef inline bint is_dropped(self, Index table, Index rule) noexcept nogil:
        return self.graph.drops_masked and is_masked(<RuleTable>self.outline.tables[table], rule)

    cdef int copy_best(self, Range rules, Origin origin, double slack) except -1 nogil:
        cdef const ScoredRule* ranked = ranked_rules(self.deficits, origin.table)
        cdef Index position = rules.begin
        while position < rules.end and ranked[position].score >= ranked[rules.begin].score - slack:
            self.copier.copy_rule(ranked[position].rule, origin)
            position += 1
        return 0
