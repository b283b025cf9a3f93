"""Writes the part of a parse chart that leads to the goal as an outline."""

cimport cython
from libcpp cimport bool
from libcpp.algorithm cimport reverse, sort
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Range
from ..forest cimport OWN_TABLE, Graph, Origin, Outline, Renumbering


cdef struct Useful:
    Index constituent
    Range nodes
    Index label_rank


def parse(ParseInput source not None, tuple rankings=(), size_t most_labels=0):
    """The outline of the translations. If there are none, its root has no edges.

    With `rankings` of all the rules of each layer, each span keeps only its best labels.
    """
    cdef ParseChart chart = ParseChart(source, rankings, most_labels)
    cdef OutlineWriter writer = OutlineWriter(chart)
    with nogil:
        writer.write(chart.parse())
    shared = tuple([index.table for index in source.indexes])
    cdef Outline outline = Outline(writer.graph, len(writer.graph) - 1, shared)
    outline.origins.swap(writer.origins)
    outline.is_pruned = chart.has_dropped_labels
    return outline


@cython.final
cdef class OutlineWriter:
    cdef ParseChart chart
    cdef ParseInput source
    cdef GrammarIndex top
    cdef Graph graph
    cdef vector[Origin] origins
    cdef vector[Useful] useful
    cdef vector[Index] cell_of  # By constituent; NONE if it leads nowhere.
    cdef vector[Index] children, extras  # Of the match in hand.
    cdef Renumbering renumbering

    def __cinit__(self, ParseChart chart):
        self.chart = chart
        self.source = chart.source
        self.top = chart.source.top
        self.graph = Graph()
        self.graph.table = self.source.table.clone()
        self.renumbering.features.reset(0)

    cdef int write(self, Index goal) except -1 nogil:
        cdef Useful useful
        if goal == NONE:
            self.graph.finish_cell(NONE, Range(0, self.source.nodes.back().position))
            return 0
        self.find_useful(goal)
        sort(self.useful.begin(), self.useful.end(), &is_written_first)
        for useful in self.useful:
            self.cell_of[useful.constituent] = self.write_cell(useful.constituent)
        return 0

    cdef int find_useful(self, Index goal) except -1 nogil:
        cdef size_t done = 0
        cdef Index match
        self.cell_of.resize(self.chart.constituents.size(), NONE)
        self.note_useful(goal)
        while done < self.useful.size():
            match = self.chart.constituents[self.useful[done].constituent].matches
            while match != NONE:
                self.note_children(self.chart.matches[match])
                match = self.chart.matches[match].next
            done += 1
        return 0

    cdef int note_children(self, Match match) except -1 nogil:
        cdef Index link = NONE if match.group == NONE else match.item
        self.chart.interrupts.tick()
        while link != NONE:
            if is_label(node_of(self.chart, link).symbol):
                self.note_useful(self.chart.items[link].filler)
            link = self.chart.items[link].previous
        return 0

    cdef int note_useful(self, Index index) except -1 nogil:
        cdef const Constituent* found = &self.chart.constituents[index]
        if self.cell_of[index] == NONE:
            self.cell_of[index] = 0
            self.useful.push_back(Useful(index, found.nodes, self.top.label_ranks[found.label]))
        return 0

    cdef int find_parts(self, Match match) except -1 nogil:
        """Sets `children` to the constituents in its gaps, and `extras` to those of its arcs."""
        cdef Index link = match.item
        cdef const Item* item
        self.chart.interrupts.tick()
        self.children.clear()
        self.extras.clear()
        if match.group == NONE:
            return self.note_extra(self.source.arcs[self.source.copies[match.item].arc].extra)
        while link != NONE:
            item = &self.chart.items[link]
            if is_label(node_of(self.chart, link).symbol):
                self.children.push_back(item.filler)
            else:
                self.note_extra(self.source.arcs[item.filler].extra)
            link = item.previous
        reverse(self.children.begin(), self.children.end())
        return 0

    cdef inline int note_extra(self, Index extra) except -1 nogil:
        if extra != NONE:
            self.extras.push_back(extra)
        return 0

    cdef Py_ssize_t write_cell(self, Index index) except -1 nogil:
        cdef Constituent constituent = self.chart.constituents[index]
        cdef Index match = constituent.matches
        cdef Index tree_extra = self.tree_extra(constituent.nodes)
        while match != NONE:
            self.write_bundle(self.chart.matches[match], tree_extra)
            match = self.chart.matches[match].next
        cdef Index label = self.graph.labels.add(self.top.labels.spelling(constituent.label))
        return self.graph.finish_cell(label, span_between(self.source, constituent.nodes))

    cdef Index tree_extra(self, Range nodes) noexcept nogil:
        """One word always matches the tree, which would tell the weights nothing."""
        cdef Range span = span_between(self.source, nodes)
        if not self.source.has_tree or span.end - span.begin < 2:
            return NONE
        if crosses_tree(self.source, nodes):
            return self.source.cross_extra
        return NONE if tree_span(self.source, nodes) == NONE else self.source.match_extra

    cdef int write_bundle(self, Match match, Index tree_extra) except -1 nogil:
        cdef Index layer, table = OWN_TABLE
        cdef Range rules
        cdef size_t child
        self.find_parts(match)
        if match.group == NONE:
            rules.begin = self.source.copies[match.item].rule
            rules.end = rules.begin + 1
        else:
            layer = self.chart.items[match.item].layer
            rules, table = self.chart.layers[layer].groups[match.group].rules, OWN_TABLE + 1 + layer
            if not node_of(self.chart, match.item).is_glue:
                self.note_extra(tree_extra)
        for child in range(self.children.size()):
            self.children[child] = self.cell_of[self.children[child]]
        self.origins.push_back(Origin(table, self.merge_extras()))
        return self.graph.add_bundle(rules, self.children.data(), self.children.size())

    cdef Py_ssize_t merge_extras(self) except -1 nogil:
        cdef Index extra
        if self.extras.size() < 2:
            return NONE if self.extras.empty() else self.extras[0]
        self.graph.table.begin()
        for extra in self.extras:
            self.graph.table.copy_features(self.source.table, extra, &self.renumbering)
        return self.graph.table.finish(0)


cdef inline bool is_written_first(const Useful& one, const Useful& other) noexcept nogil:
    """Children before parents, and the cells of a span together."""
    if one.nodes.end != other.nodes.end:
        return one.nodes.end < other.nodes.end
    if one.nodes.begin != other.nodes.begin:
        return one.nodes.begin > other.nodes.begin
    if one.label_rank != other.label_rank:
        return one.label_rank < other.label_rank
    return one.constituent < other.constituent
