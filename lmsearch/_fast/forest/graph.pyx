"""The hypergraph, in flat arrays. It only grows, and a cell's children precede it."""

from libc.math cimport INFINITY

from ..core cimport NONE, as_index, pack, pack_words, str_of, text_of, unpack, unpack_words

from lmsearch.errors import InputError, LimitError

# Of a cell that holds the start of a wide edge. The rule that ends the edge has its features and
# notes, and a derivation shows the edge whole.
PIECE_LABEL = "(piece of an edge)"


cdef class Graph:
    """To add a cell: `begin_cell`, then its bundles, then `finish_cell`."""

    def __cinit__(self):
        self.table = RuleTable()
        self.imported = {}

    def __len__(self):
        return self.cells.size()

    def __reduce__(self):
        return Graph, (), {
            "table": self.table,
            "cells": pack(self.cells),
            "bundles": pack(self.bundles),
            "children": pack(self.children),
            "labels": pack_words(&self.labels),
            "edge_count": self.edge_count,
        }

    def __setstate__(self, dict state):
        self.table = state["table"]
        unpack(self.cells, state["cells"])
        unpack(self.bundles, state["bundles"])
        unpack(self.children, state["children"])
        unpack_words(&self.labels, state["labels"])
        self.edge_count = state["edge_count"]

    def add_cell(self, list bundles not None, str label, tuple span, bint check_markers=True):
        """Each bundle is `(rules, children)`.

        `rules` is one rule's description, or a RuleTable with a score and (name, value) pairs to
        add to each of its rules.
        """
        if self.readers:
            raise InputError("a forest cannot grow while it is being searched")
        self.begin_cell()
        for rules, children in bundles:
            self.add_described(rules, children)
        if check_markers:
            self.check_markers()
        return self.finish_cell(
            NONE if label is None else self.labels.add(text_of(label)),
            Range(NONE, NONE) if span is None else Range(span[0], span[1]),
        )

    def bundles_of(self, Index cell):
        """For each of the cell's bundles, its range of rules and its children."""
        cdef Range bundles = self.cells.at(cell).bundles
        cdef Bundle bundle
        cdef Index index, child
        described = []
        for index in range(bundles.begin, bundles.end):
            bundle = self.bundles[index]
            children = [self.children[bundle.children + child] for child in range(bundle.arity)]
            described.append((range(bundle.rules.begin, bundle.rules.end), tuple(children)))
        return described

    def rule(self, Index rule):
        return self.table.describe(rule)

    def annotation(self, Index cell):
        """The cell's label and span, each None if it has none."""
        self.cells.at(cell)
        return self.annotation_of(cell)

    def has_label(self, str label not None):
        return self.labels.find(text_of(label)) != NONE

    def count_derivations(self, Index root):
        cdef vector[double] counts
        cdef const Bundle* bundle
        cdef double product, factor
        cdef Index cell, index, child
        counts.resize(self.cells.size())
        for cell in range(self.cells.size()):
            for index in range(self.cells[cell].bundles.begin, self.cells[cell].bundles.end):
                bundle = &self.bundles[index]
                product = unmasked_in(self.table, bundle.rules)
                for child in range(bundle.arity):
                    factor = counts[self.children[bundle.children + child]]
                    product = product * factor if product and factor else 0  # Not 0 * inf.
                counts[cell] += product
        return counts.at(root)

    cdef int begin_cell(self) except -1 nogil:
        # Drops the bundles of a cell that failed half way.
        self.bundles.resize(0 if self.cells.empty() else self.cells.back().bundles.end)
        return 0

    cdef int add_bundle(self, Range rules, const Index* children, size_t arity) except -1 nogil:
        cdef Index start = as_index(self.children.size() + arity) - arity
        cdef size_t child
        if arity > MAX_ARITY:
            with gil:
                raise LimitError(f"an edge has {arity:,} children, over the limit of {MAX_ARITY:,}")
        if self.bundles.size() >= MAX_BUNDLES:
            with gil:
                raise LimitError(f"the forest has over {MAX_BUNDLES:,} bundles of edges")
        for child in range(arity):
            self.children.push_back(children[child])
        if rules.begin != rules.end:
            self.bundles.push_back(Bundle(rules, start, arity))
        return 0

    cdef Py_ssize_t finish_cell(self, Index label, Range span) except -1 nogil:
        cdef Index cell = as_index(self.cells.size())
        cdef Index begin = 0 if cell == 0 else self.cells.back().bundles.end
        cdef Index end = as_index(self.bundles.size())
        cdef Index index
        self.cells.push_back(Cell(Range(begin, end), label, span))
        for index in range(begin, end):
            self.edge_count += self.bundles[index].rules.end - self.bundles[index].rules.begin
        return cell

    cdef int follow_markers(self) except -1 nogil:
        """Brings `markers` up to the latest finished cell."""
        while self.markers.size() < self.cells.size():
            self.markers.push_back(self.markers_of(self.cells[self.markers.size()].bundles))
        return 0

    cdef int check_markers(self) except -1 nogil:
        """Of the cell that is being added."""
        cdef Index begin = 0 if self.cells.empty() else self.cells.back().bundles.end
        self.follow_markers()
        if self.markers_of(Range(begin, self.bundles.size())) & MISPLACED:
            with gil:
                raise InputError(
                    "a cell that can start with ls.BOS must come first in an edge, and one that "
                    "can end with ls.EOS must come last"
                )
        return 0

    cdef char markers_of(self, Range bundles) noexcept nogil:
        cdef const Index* children
        cdef char found = 0
        cdef Index index
        for index in range(bundles.begin, bundles.end):
            children = self.children.data() + self.bundles[index].children
            found |= markers_in(
                self.table, self.bundles[index].rules, children, self.markers.data()
            )
        return found

    cdef int add_described(self, tuple rules, tuple children) except -1:
        cdef vector[Index] cells
        cdef Range own
        for child in children:
            cells.push_back(child)
            self.cells.at(cells.back())
        if isinstance(rules[0], RuleTable):
            own = self.import_rules(rules[0], rules[1], rules[2])
        else:
            target, score, features, payload, source, alignment = rules
            own.begin = self.table.add(target, score, features, payload, source, alignment)
            own.end = own.begin + (not self.drops_masked or score > -INFINITY)
        return self.add_bundle(own, cells.data(), cells.size())

    cdef Range import_rules(self, RuleTable source, double score, tuple features) except *:
        """Copies a table's rules the first time that they are used with these additions."""
        cdef Renumbering renumbering
        cdef Index rule, copy, end, begin = self.table.rules.size()
        key = source, score, features
        if key not in self.imported:
            renumbering.reset()
            added = dict(features)
            for rule in range(source.rules.size()):
                if not self.drops_masked or source.rules[rule].score + score > -INFINITY:
                    self.table.copy_draft(source, rule, &renumbering)
                    copy = self.table.finish_with(source.rules[rule].score + score, added)
                    if source.has_payloads:
                        copy_payload(source, rule, self.table, copy)
            self.imported[key] = begin, self.table.rules.size()
        begin, end = self.imported[key]
        return Range(begin, end)

    cdef int mark_reachable(self, Index root, vector[char]& reachable) except -1 nogil:
        cdef const Bundle* bundle
        cdef Index cell, index, child
        reachable.resize(root + 1)
        reachable[root] = True
        for cell in reversed(range(root + 1)):
            if reachable[cell]:
                for index in range(self.cells[cell].bundles.begin, self.cells[cell].bundles.end):
                    bundle = &self.bundles[index]
                    for child in range(bundle.arity):
                        reachable[self.children[bundle.children + child]] = True
        return 0

    cdef tuple annotation_of(self, Index cell):
        cdef Cell found = self.cells[cell]
        label = None if found.label == NONE else str_of(self.labels.spelling(found.label))
        span = None if found.span.begin == NONE else (found.span.begin, found.span.end)
        return label, span


cdef inline size_t unmasked_in(RuleTable table, Range rules) noexcept nogil:
    cdef size_t count = rules.end - rules.begin
    cdef Index rule
    for rule in range(rules.begin, rules.end if table.has_masked else 0):
        count -= is_masked(table, rule)
    return count
