"""Chooses the bundles of a product that are kept, by a Viterbi inside and outside pass.

The outside score of a variant counts the cost of the terms that it leaves to the rest of the
sentence, so all deficits can be compared. Those within a margin are kept. A *family* is the bundles
that come from one of the first forest's. Its best gets a wider margin: a later term may need it.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport uint64_t
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Range

cdef double FAMILY_REACH = 2  # Times the margin.

cdef struct Standing:
    double inside, deficit
    Index best_bundle, best_parent  # Bundles.
    bint is_reached


@cython.final
cdef class Thinner:
    cdef Outline outline
    cdef Variants variants
    cdef Patterns patterns
    cdef Index root  # A variant.
    cdef vector[Index] order  # The variants, children first.
    cdef vector[Standing] standings  # By variant.
    cdef vector[double] scores  # By bundle: its inside estimate, and later its deficit.
    cdef vector[char] is_kept  # By bundle.
    cdef bint has_dropped

    def __cinit__(self, Walker walker not None):
        self.outline, self.variants = walker.outline, walker.variants
        self.patterns, self.root = walker.patterns, walker.variants.visits[0].variants

    cdef int keep_within(self, double margin, const vector[Index]& families) except -1 nogil:
        """Afterwards the bundles to write are the kept ones of the variants that are reached."""
        self.sort_variants()
        self.standings.resize(self.order.size(), Standing(-INFINITY, INFINITY, NONE, NONE, False))
        self.is_kept.resize(self.variants.bundles.size(), margin == INFINITY)
        if margin < INFINITY:
            self.find_inside()
            self.find_deficits()
            self.choose(margin, families)
        self.reach()
        return 0

    cdef int sort_variants(self) except -1 nogil:
        cdef vector[uint64_t] keys
        cdef uint64_t key
        cdef Index variant
        for variant in range(self.variants.all.size()):
            keys.push_back(<uint64_t>self.variants.all[variant].cell << 32 | variant)
        sort(keys.begin(), keys.end())
        for key in keys:
            self.order.push_back(<Index>key)
        return 0

    cdef inline Range children_at(self, Index number) noexcept nogil:
        cdef const VariantBundle* bundle = &self.variants.bundles[number]
        cdef Index arity = self.outline.graph.bundles[bundle.bundle].arity
        return Range(bundle.children, bundle.children + arity)

    cdef inline Standing* child_at(self, Index position) noexcept nogil:
        return &self.standings[self.variants.children[position]]

    cdef int find_inside(self) except -1 nogil:
        cdef Standing* standing
        cdef Index variant, bundle
        self.scores.resize(self.variants.bundles.size())
        for variant in self.order:
            standing, bundle = &self.standings[variant], self.variants.all[variant].first_bundle
            standing.best_bundle = bundle
            while bundle != NONE:
                self.scores[bundle] = self.inside_of(bundle)
                if self.scores[bundle] > standing.inside:
                    standing.inside, standing.best_bundle = self.scores[bundle], bundle
                bundle = self.variants.bundles[bundle].next
        return 0

    cdef inline double inside_of(self, Index number) noexcept nogil:
        cdef const VariantBundle* bundle = &self.variants.bundles[number]
        cdef Origin origin = origin_of(self.outline, bundle.bundle)
        cdef Index position = self.outline.graph.bundles[bundle.bundle].rules.begin
        cdef double score = self.patterns.stock.extra_score(origin)
        cdef Range children = self.children_at(number)
        if bundle.selection == NONE:
            score += self.patterns.stock.at(origin.table, position).score
        else:
            score += self.patterns.selections[bundle.selection].best
        for position in range(children.begin, children.end):
            score += self.child_at(position).inside
        return score

    cdef void find_deficits(self) noexcept nogil:
        cdef Index place, bundle
        cdef const Standing* head
        self.standings[self.root].deficit = 0
        for place in reversed(range(self.order.size())):
            head = &self.standings[self.order[place]]
            bundle = self.variants.all[self.order[place]].first_bundle
            while bundle != NONE:
                self.scores[bundle] = head.deficit + (head.inside - self.scores[bundle])
                self.pass_down(bundle)
                bundle = self.variants.bundles[bundle].next

    cdef inline void pass_down(self, Index bundle) noexcept nogil:
        cdef Range children = self.children_at(bundle)
        cdef Index position
        for position in range(children.begin, children.end):
            if self.scores[bundle] < self.child_at(position).deficit:
                self.child_at(position).deficit = self.scores[bundle]
                self.child_at(position).best_parent = bundle

    cdef int choose(self, double margin, const vector[Index]& families) except -1 nogil:
        cdef vector[Index] bests  # By family.
        cdef vector[Index] waiting  # Kept bundles, whose best derivations must be kept too.
        cdef Index bundle, family
        for bundle in range(self.scores.size()):
            family = families[self.variants.bundles[bundle].bundle]
            bests.resize(max(bests.size(), family + <size_t>1), NONE)
            if bests[family] == NONE or self.scores[bundle] < self.scores[bests[family]]:
                bests[family] = bundle
            if self.scores[bundle] <= margin:
                self.keep(bundle, waiting)
        for bundle in bests:
            if bundle != NONE and self.scores[bundle] <= FAMILY_REACH * margin:
                self.keep(bundle, waiting)
        while not waiting.empty():
            bundle = waiting.back()
            waiting.pop_back()
            self.keep_best_derivation(bundle, waiting)
        for bundle in range(self.scores.size()):
            self.has_dropped |= self.scores[bundle] < INFINITY and not self.is_kept[bundle]
        return 0

    cdef inline int keep(self, Index bundle, vector[Index]& waiting) except -1 nogil:
        if bundle != NONE and not self.is_kept[bundle]:
            self.is_kept[bundle] = True
            waiting.push_back(bundle)
        return 0

    cdef int keep_best_derivation(self, Index bundle, vector[Index]& waiting) except -1 nogil:
        cdef Range children = self.children_at(bundle)
        cdef Index position
        for position in range(children.begin, children.end):
            self.keep(self.child_at(position).best_bundle, waiting)
        return self.keep(self.standings[self.variants.bundles[bundle].head].best_parent, waiting)

    cdef void reach(self) noexcept nogil:
        cdef Index place, bundle, position
        cdef Range children
        self.standings[self.root].is_reached = True
        for place in reversed(range(self.order.size())):
            bundle = self.variants.all[self.order[place]].first_bundle
            while bundle != NONE and self.standings[self.order[place]].is_reached:
                children = self.children_at(bundle)
                for position in range(children.begin, children.end if self.is_kept[bundle] else 0):
                    self.child_at(position).is_reached = True
                bundle = self.variants.bundles[bundle].next
