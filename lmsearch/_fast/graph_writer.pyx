"""Builds a graph with rules of its own from an outline: all of it, or what lies within a margin."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int64_t
from libcpp.vector cimport vector

from .arrays cimport copy_into
from .basics cimport NONE, Index, Range
from .graph cimport Bundle, Cell, Graph
from .interrupts cimport Interrupts
from .margins cimport Margins
from .outline cimport Origin, Outline, origin_of
from .pair_map cimport PairMap
from .rule_scores cimport RuleScores
from .rules cimport Renumbering, RuleTable

import numpy as np

cpdef enum:
    SPAN_BITS = 31  # A span is one number: its length, and then this many bits for its start.


# Some rules with the same extra features, which are copied once for all the bundles that use them.
cdef struct Copy:
    double slack  # How far below the best a rule can be and still be wanted.
    Range rules  # In the new graph. Empty until they are copied.


def write_all(Outline outline not None):
    cdef GraphWriter writer = GraphWriter(outline, None, INFINITY)
    with nogil:
        writer.write()
    return writer.graph


def write_within(Margins margins not None, double margin):
    """The graph, and its cells' gaps and spans. A cell with no span has a negative number."""
    cdef GraphWriter writer = GraphWriter(margins.outline, margins, margin)
    with nogil:
        writer.write()
    gaps = copy_into(np.empty(writer.gaps.size(), np.float64), writer.gaps.data())
    return writer.graph, gaps, copy_into(np.empty(len(gaps), np.int64), writer.spans.data())


@cython.final
cdef class GraphWriter:
    cdef Outline outline
    cdef Graph source, graph
    cdef Margins margins  # None keeps everything.
    cdef double margin
    cdef vector[Copy] copies
    cdef vector[PairMap] copy_numbers  # By `is_shared`: (first rule, extra) -> a copy.
    cdef vector[Renumbering] renumberings
    cdef vector[Index] cell_of, children
    cdef vector[double] gaps
    cdef vector[int64_t] spans
    cdef Interrupts interrupts

    def __cinit__(self, Outline outline, Margins margins, double margin):
        cdef int table
        self.outline = outline
        self.source = outline.graph
        self.margins = margins
        self.margin = margin
        self.graph = Graph()
        self.cell_of.resize(outline.root + 1, NONE)
        self.copy_numbers.resize(2)
        self.renumberings.resize(2)
        for table in range(2):
            self.copy_numbers[table].reset(0)
            self.renumberings[table].words.reset(0)
            self.renumberings[table].features.reset(0)

    cdef int write(self) except -1 nogil:
        cdef Index index
        cdef Copy* copy
        for index in range(self.source.cells[self.outline.root].bundles.end):
            if self.is_wanted(index):
                copy = self.copy_of(index)
                if self.margins is not None:
                    copy.slack = max(copy.slack, self.margin - self.margins.bundle_gaps[index])
        for index in range(self.cell_of.size()):
            if self.margins is None or self.margins.cell_gaps[index] <= self.margin:
                self.cell_of[index] = self.write_cell(index)
        return 0

    cdef inline bint is_wanted(self, Index bundle) noexcept nogil:
        return self.margins is None or self.margins.bundle_gaps[bundle] <= self.margin

    cdef Copy* copy_of(self, Index bundle) except NULL nogil:
        cdef Origin origin = origin_of(self.outline, bundle)
        cdef Index number = self.copy_numbers[origin.is_shared].setdefault(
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
        if self.margins is not None:
            self.gaps.push_back(self.margins.cell_gaps[number])
            self.spans.push_back(
                ~<int64_t>number
                if cell.span.begin == NONE
                else <int64_t>(cell.span.end - cell.span.begin) << SPAN_BITS | cell.span.begin
            )
        if cell.label != NONE:
            cell.label = self.graph.labels.add(self.source.labels.spelling(cell.label))
        return self.graph.finish_cell(cell.label, cell.span)

    cdef int write_bundle(self, Index index) except -1 nogil:
        cdef Bundle bundle = self.source.bundles[index]
        cdef Origin origin = origin_of(self.outline, index)
        cdef Copy* copy = self.copy_of(index)
        cdef Index position
        if copy.rules.begin == copy.rules.end:
            copy.rules.begin = self.graph.table.rules.size()
            if self.margins is None:
                for position in range(bundle.rules.begin, bundle.rules.end):
                    self.copy_rule(position, origin)
            elif origin.is_shared:
                self.copy_best(self.margins.shared, bundle.rules, origin, copy.slack)
            else:
                self.copy_best(self.margins.own, bundle.rules, origin, copy.slack)
            copy.rules.end = self.graph.table.rules.size()
        self.children.clear()
        for position in range(bundle.children, bundle.children + bundle.arity):
            self.children.push_back(self.cell_of[self.source.children[position]])
        return self.graph.add_bundle(copy.rules, self.children.data(), bundle.arity)

    cdef int copy_best(
        self, RuleScores estimates, Range rules, Origin origin, double slack
    ) except -1 nogil:
        cdef double lowest = estimates.sorted[rules.begin].score - slack
        cdef Index position = rules.begin
        while position < rules.end and estimates.sorted[position].score >= lowest:
            self.copy_rule(estimates.sorted[position].rule, origin)
            position += 1
        return 0

    cdef int copy_rule(self, Index rule, Origin origin) except -1 nogil:
        cdef Renumbering* own = &self.renumberings[False]
        cdef Index copy
        if origin.is_shared:
            copy = self.graph.table.copy(self.outline.shared, rule, &self.renumberings[True])
        else:
            copy = self.graph.table.copy(self.source.table, rule, own)
            if self.source.table.has_payloads:
                with gil:
                    copy_payload(self.source.table, rule, self.graph.table, copy)
        if origin.extra != NONE:  # The copy is the last rule, so its features can still grow.
            self.graph.table.copy_features(self.source.table, origin.extra, own)
            self.graph.table.rules[copy].features.end = self.graph.table.feature_values.size()
        return 0


cdef int copy_payload(RuleTable source, Index rule, RuleTable target, Index copy) except -1:
    if rule in source.payloads:
        target.set_payload(copy, source.payloads[rule])
    return 0
