"""Turns the items over one span into constituents, as far as the tree and the beam allow."""

from libc.math cimport INFINITY
from libcpp cimport bool
from libcpp.algorithm cimport sort

from ..core cimport as_index
from ..forest cimport RuleRanking


cdef class SpanMatches:
    def __cinit__(self, ParseInput source not None, tuple rankings not None, size_t most_labels):
        cdef RuleRanking ranking
        self.source, self.layers, self.keep_alive = source, source.layers.data(), rankings
        if rankings and len(rankings) != source.layers.size():
            raise ValueError("expected a ranking for each layer")
        for ranking in rankings:
            self.ranked.push_back(ranking.sorted.data())
        self.most_labels = most_labels
        self.latest.resize(source.top.labels.size(), NONE)

    cdef int complete(self, Index item) except -1 nogil:
        """Adds the matches of the rules whose source sides end with this item."""
        cdef const Item* whole = &self.items[item]
        cdef const Layer* layer = &self.layers[whole.layer]
        cdef Index number = node_of(self, item).groups
        cdef const RuleGroup* group
        cdef float score = 0
        if self.source.forbid_crossing and not node_of(self, item).is_glue:
            if crosses_tree(self.source, self.current):
                return 0
        while number != NONE:
            group = &layer.groups[number]
            if not self.ranked.empty():
                score = whole.score + self.ranked[whole.layer][group.rules.begin].score
            if group.demands == NONE or self.meets_demands(&layer.demands[group.demands], item):
                self.add_match(group.label, number, item, score)
            number = group.next
        return 0

    cdef bint meets_demands(self, const Index* labels, Index item) noexcept nogil:
        cdef Index gaps = 0
        cdef Index link = item
        cdef Range nodes
        while link != NONE:
            gaps += is_label(node_of(self, link).symbol)
            link = self.items[link].previous
        while gaps:  # The last gap comes first.
            if is_label(node_of(self, item).symbol):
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
        if self.ranked.empty() or self.constituents.size() - first <= self.most_labels:
            return 0
        sort(self.constituents.begin() + first, self.constituents.end(), &scores_higher)
        for index in range(first, self.constituents.size()):
            constituent = self.constituents[index]
            self.latest[constituent.label] = NONE
            if index - first < self.most_labels or constituent.label == self.source.goal:
                self.latest[constituent.label] = kept
                self.constituents[kept] = constituent
                kept += 1
        self.has_dropped_labels |= kept < self.constituents.size()
        self.constituents.resize(kept)
        return 0


cdef inline bool scores_higher(const Constituent& one, const Constituent& other) noexcept nogil:
    return one.score > other.score or (one.score == other.score and one.label < other.label)
