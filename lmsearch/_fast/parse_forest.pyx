"""Writes the part of a parse chart that leads to the goal as a graph of target sides."""

cimport cython
from libcpp cimport bool
from libcpp.algorithm cimport reverse, sort
from libcpp.vector cimport vector

from .basics cimport NONE, Index, Range
from .grammar cimport GrammarIndex
from .graph cimport Graph
from .pair_map cimport PairMap
from .parse_chart cimport Constituent, Match, ParseChart
from .rules cimport Renumbering
from .text cimport Text, literal, text_of

cdef struct Useful:
    Index constituent
    Range span
    Index label_rank


def parse_words(
    GrammarIndex grammar, tuple words, Index max_span, str goal not None, str pass_through_label
):
    """The graph of all translations, whose last cell is the goal. It is empty if there are none."""
    cdef ParseChart chart = ParseChart(grammar, words, max_span, pass_through_label)
    cdef ForestWriter writer = ForestWriter(chart, words)
    cdef Index goal_label = grammar.labels.find(text_of(goal))
    with nogil:
        chart.parse()
        if chart.find(goal_label) != NONE:
            writer.write(chart.find(goal_label))
    return writer.graph


@cython.final
cdef class ForestWriter:
    cdef ParseChart chart
    cdef GrammarIndex grammar
    cdef Graph graph
    cdef vector[Text] words  # Views of the caller's strings.
    cdef vector[Useful] useful
    cdef vector[Index] cell_of  # By constituent; NONE if it leads nowhere.
    cdef vector[Index] children
    cdef PairMap copies  # A group -> its first rule in the graph.
    cdef Renumbering renumbering

    def __cinit__(self, ParseChart chart, tuple words):
        self.chart = chart
        self.grammar = chart.grammar
        self.graph = Graph()
        for word in words:
            self.words.push_back(text_of(word))

    cdef int write(self, Index goal) except -1 nogil:
        cdef Useful useful
        self.find_useful(goal)
        sort(self.useful.begin(), self.useful.end(), comes_first)
        self.copies.reset(self.useful.size())
        self.renumbering.words.reset(self.useful.size())
        self.renumbering.features.reset(0)
        for useful in self.useful:
            self.cell_of[useful.constituent] = self.write_cell(useful.constituent)
        return 0

    cdef int find_useful(self, Index goal) except -1 nogil:
        cdef size_t done = 0
        cdef Index match, child
        self.cell_of.resize(self.chart.constituents.size(), NONE)
        self.note_useful(goal)
        while done < self.useful.size():
            match = self.chart.constituents[self.useful[done].constituent].matches
            while match != NONE:
                self.find_children(match)
                for child in self.children:
                    self.note_useful(child)
                match = self.chart.matches[match].next
            done += 1
        return 0

    cdef int note_useful(self, Index index) except -1 nogil:
        cdef const Constituent* found = &self.chart.constituents[index]
        if self.cell_of[index] == NONE:
            self.cell_of[index] = 0
            self.useful.push_back(Useful(index, found.span, self.grammar.label_ranks[found.label]))
        return 0

    cdef int find_children(self, Index match) except -1 nogil:
        """Sets `children` to the constituents in a match's gaps, in source order."""
        cdef Index item = self.chart.matches[match].item
        self.chart.interrupts.tick()
        self.children.clear()
        while item != NONE:
            if self.chart.items[item].filler != NONE:
                self.children.push_back(self.chart.items[item].filler)
            item = self.chart.items[item].previous
        reverse(self.children.begin(), self.children.end())
        return 0

    cdef Py_ssize_t write_cell(self, Index index) except -1 nogil:
        cdef Constituent constituent = self.chart.constituents[index]
        cdef Index position = constituent.matches
        cdef Match match
        cdef Range rules
        cdef size_t child
        self.graph.begin_cell()
        while position != NONE:
            match = self.chart.matches[position]
            if match.group == NONE:
                self.add_pass_through(self.words[constituent.span.begin], &rules)
            else:
                self.copy_group(match.group, &rules)
            self.find_children(position)
            for child in range(self.children.size()):
                self.children[child] = self.cell_of[self.children[child]]
            self.graph.add_bundle(rules, self.children.data(), self.children.size())
            position = match.next
        cdef Index label = self.graph.labels.add(self.grammar.labels.spelling(constituent.label))
        return self.graph.finish_cell(label, constituent.span)

    cdef int add_pass_through(self, Text word, Range* rules) except -1 nogil:
        self.graph.table.begin()
        self.graph.table.put_word(word)
        self.graph.table.put_feature(literal("PassThrough"), 1)
        rules.begin = self.graph.table.finish(0)
        rules.end = rules.begin + 1
        return 0

    cdef int copy_group(self, Index group, Range* rules) except -1 nogil:
        cdef Range source = self.grammar.groups[group].rules
        cdef Index fresh = self.graph.table.rules.size()
        cdef Index position
        rules.begin = self.copies.setdefault(0, group, fresh)
        rules.end = rules.begin + (source.end - source.begin)
        if rules.begin == fresh:
            for position in range(source.begin, source.end):
                self.graph.table.copy(
                    self.grammar.table, self.grammar.grouped_rules[position], &self.renumbering
                )
        return 0


cdef inline bool comes_first(const Useful& one, const Useful& other) noexcept nogil:
    """Children before parents, and the cells of a span together."""
    if one.span.end != other.span.end:
        return one.span.end < other.span.end
    if one.span.begin != other.span.begin:
        return one.span.begin > other.span.begin
    if one.label_rank != other.label_rank:
        return one.label_rank < other.label_rank
    return one.constituent < other.constituent
