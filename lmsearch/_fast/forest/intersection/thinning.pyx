"""Chooses the variants of a product that are kept, by a Viterbi inside and outside pass.

A *family* is all the variants of one of the first forest's cells. The outside score of a variant
counts the cost of the terms that it leaves to the rest of the sentence, so it can be compared with
its family's best. Every family keeps that, since a later term may need its cell.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport uint64_t
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Range

cdef struct Standing:
    double inside, deficit
    Index best_bundle
    bint is_kept, is_reached


@cython.final
cdef class Thinner:
    cdef Outline outline
    cdef Variants variants
    cdef Patterns patterns
    cdef Index root  # A variant.
    cdef vector[Index] order  # The variants, children first.
    cdef vector[Standing] standings  # By variant.
    cdef vector[double] scores  # By bundle: the inside estimate of its best rule.
    cdef bint has_dropped

    def __cinit__(self, Walker walker not None):
        self.outline, self.variants = walker.outline, walker.variants
        self.patterns, self.root = walker.patterns, walker.variants.visits[0].variants

    cdef int keep_within(self, double margin, const vector[Index]& families) except -1 nogil:
        """Afterwards the variants to write are those that are reached."""
        self.sort_variants()
        self.standings.resize(self.order.size(), Standing(-INFINITY, INFINITY, NONE, True, False))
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
        cdef Index place, bundle, position
        cdef const Standing* head
        cdef Range children
        cdef double deficit
        self.standings[self.root].deficit = 0
        for place in reversed(range(self.order.size())):
            head = &self.standings[self.order[place]]
            bundle = self.variants.all[self.order[place]].first_bundle
            while bundle != NONE and head.deficit < INFINITY:
                deficit = head.deficit + (head.inside - self.scores[bundle])
                children = self.children_at(bundle)
                for position in range(children.begin, children.end):
                    self.child_at(position).deficit = min(self.child_at(position).deficit, deficit)
                bundle = self.variants.bundles[bundle].next

    cdef int choose(self, double margin, const vector[Index]& families) except -1 nogil:
        """A kept variant keeps its best derivation."""
        cdef vector[double] least  # By family.
        cdef Index place, family, position
        cdef Standing* standing
        cdef Range children
        for place in range(self.order.size()):
            family = families[self.variants.all[place].cell]
            least.resize(max(least.size(), family + <size_t>1), INFINITY)
            least[family] = min(least[family], self.standings[place].deficit)
            self.standings[place].is_kept = place == self.root
        for place in reversed(range(self.order.size())):
            standing = &self.standings[self.order[place]]
            family = families[self.variants.all[self.order[place]].cell]
            standing.is_kept |= standing.deficit - least[family] <= margin
            self.has_dropped |= standing.deficit < INFINITY and not standing.is_kept
            if standing.is_kept:
                children = self.children_at(standing.best_bundle)
                for position in range(children.begin, children.end):
                    self.child_at(position).is_kept = True
        return 0

    cdef void reach(self) noexcept nogil:
        cdef Index place, bundle, position
        cdef Range children
        self.standings[self.root].is_reached = True
        for place in reversed(range(self.order.size())):
            bundle = self.variants.all[self.order[place]].first_bundle
            while bundle != NONE and self.standings[self.order[place]].is_reached:
                children = self.children_at(bundle)
                if self.are_kept(children):
                    for position in range(children.begin, children.end):
                        self.child_at(position).is_reached = True
                bundle = self.variants.bundles[bundle].next

    cdef inline bint are_kept(self, Range children) noexcept nogil:
        cdef Index position
        for position in range(children.begin, children.end):
            if not self.child_at(position).is_kept:
                return False
        return True
