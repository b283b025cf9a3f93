"""Turns the items over one span into constituents, as far as the tree and the beam allow."""

from libc.math cimport INFINITY
from libcpp cimport bool
from libcpp.algorithm cimport sort

from ..core cimport as_index


cdef class SpanMatches:
    def __cinit__(self, ParseInput source not None, RuleRanking ranking, size_t most_labels):
        self.source = source
        self.grammar = source.grammar
        self.ranking = ranking
        self.most_labels = most_labels
        self.latest.resize(self.grammar.labels.size(), NONE)

    cdef int complete(self, Index item) except -1 nogil:
        """Adds the matches of the rules whose source sides end with this item."""
        cdef Index node = self.items[item].node
        cdef Index number = self.grammar.nodes[node].groups
        cdef const RuleGroup* group
        cdef float score = 0
        if self.source.forbid_crossing and not self.grammar.nodes[node].is_glue:
            if crosses_tree(self.source, self.current):
                return 0
        while number != NONE:
            group = &self.grammar.groups[number]
            if self.ranking is not None:
                score = self.items[item].score + self.ranking.sorted[group.rules.begin].score
            if group.demands == NONE or self.meets_demands(group.demands, item):
                self.add_match(group.label, number, item, score)
            number = group.next
        return 0

    cdef bint meets_demands(self, Index demands, Index item) noexcept nogil:
        cdef const Index* labels = &self.grammar.demands[demands]
        cdef Index gaps = 0
        cdef Index link = item
        cdef Range nodes
        while link != NONE:
            gaps += is_label(self.grammar.nodes[self.items[link].node].symbol)
            link = self.items[link].previous
        while gaps:  # The last gap comes first.
            if is_label(self.grammar.nodes[self.items[item].node].symbol):
                nodes = self.constituents[self.items[item].filler].nodes
                if not meets_demand(self.source, nodes, labels[gaps]):
                    return False
                gaps -= 1
            item = self.items[item].previous
        return meets_demand(self.source, self.current, labels[0])

    cdef int add_match(self, Index label, Index group, Index item, float score) except -1 nogil:
        if find_constituent(self, label) == NONE:
            self.constituents.push_back(Constituent(label, self.current, NONE, -INFINITY))
            self.latest[label] = self.constituents.size() - 1
        cdef Constituent* constituent = &self.constituents[self.latest[label]]
        self.matches.push_back(Match(group, item, constituent.matches))
        constituent.matches = as_index(self.matches.size() - 1)
        if score > constituent.score:
            constituent.score = score
        return 0

    cdef int keep_best_labels(self) except -1 nogil:
        """Drops the labels that the span's beam has no room for, before anything uses them."""
        cdef Index first = self.first_constituent
        cdef Index kept = first
        cdef Constituent constituent
        cdef Index index
        if self.ranking is None or self.constituents.size() - first <= self.most_labels:
            return 0
        sort(self.constituents.begin() + first, self.constituents.end(), scores_higher)
        for index in range(first, self.constituents.size()):
            constituent = self.constituents[index]
            self.latest[constituent.label] = NONE
            if index - first < self.most_labels or constituent.label == self.source.goal:
                self.latest[constituent.label] = kept
                self.constituents[kept] = constituent
                kept += 1
        self.constituents.resize(kept)
        return 0


cdef inline bool scores_higher(const Constituent& one, const Constituent& other) noexcept nogil:
    return one.score > other.score or (one.score == other.score and one.label < other.label)
