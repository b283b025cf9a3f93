"""Builds a product from the root down, so that a cell is visited only in states that reach it."""

cimport cython
from libcpp cimport bool
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Interrupts


@cython.final
cdef class ProductBuilder:
    """If it `is_frugal`, it leaves out all that is not needed to meet the required terms."""

    cdef Walker walker
    cdef Variants variants
    cdef Patterns patterns
    cdef Graph graph
    cdef bint is_frugal, has_dropped
    cdef vector[Index] waiting  # Visits, each for the next.
    cdef vector[Index] alike  # Patterns.
    cdef Interrupts interrupts

    def __cinit__(self, Walker walker not None, bint is_frugal):
        self.walker, self.variants, self.patterns = walker, walker.variants, walker.patterns
        self.graph, self.is_frugal = walker.outline.graph, is_frugal

    cdef int build(self) except -1 nogil:
        """Returns a `Progress`. The first visit is to the root."""
        cdef Visit* visit
        cdef int progress
        self.begin_visit(self.walker.outline.root, self.walker.moves.start)
        while not self.waiting.empty():
            self.interrupts.tick()
            visit = &self.variants.visits[self.waiting.back()]
            if visit.next_bundle == self.graph.cells[visit.cell].bundles.end:
                if self.is_frugal:
                    self.has_dropped |= self.variants.drop_dominated(self.waiting.back())
                self.waiting.pop_back()
                continue
            progress = self.walk_bundle(visit)
            if progress == WALKED:
                visit.next_bundle += 1
            elif progress == LACKS_VISIT:  # The bundle is walked afresh after that visit.
                self.begin_visit(self.walker.wanted.cell, self.walker.wanted.state)
            else:
                return progress
        return WALKED

    cdef int begin_visit(self, Index cell, Index state) except -1 nogil:
        self.waiting.push_back(
            self.variants.add_visit(cell, state, self.graph.cells[cell].bundles.begin)
        )
        return 0

    cdef inline int walk_bundle(self, const Visit* visit) except -1 nogil:
        cdef const RuleSet* rules = &self.patterns.sets[self.patterns.set_of[visit.next_bundle]]
        cdef Index pattern
        cdef size_t ending
        cdef int progress
        self.walker.begin(visit)
        for pattern in range(rules.patterns.begin, rules.patterns.end):
            progress = self.walker.walk(pattern)
            if progress != WALKED:
                return progress
            if pattern == rules.patterns.begin and self.do_patterns_agree(rules):
                for ending in range(self.walker.endings.size()):
                    self.add_bundle(&self.walker.endings[ending], visit.next_bundle, NONE)
                return WALKED
        self.add_selections(visit.next_bundle)
        return WALKED

    cdef inline bint do_patterns_agree(self, const RuleSet* rules) except -1 nogil:
        """They do if the state never changes, so that the order of the parts cannot matter."""
        if rules.has_own_words or self.walker.has_moved or self.walker.endings.empty():
            return False
        if self.walker.endings[0].bonus:
            return False
        return self.walker.moves.ignores_other_words(self.walker.entry)

    cdef int add_selections(self, Index bundle) except -1 nogil:
        """Patterns whose walks are alike stay in one bundle."""
        cdef const Ending* endings = self.walker.endings.data()
        cdef size_t first = 0, last, count = self.walker.endings.size()
        sort(self.walker.endings.begin(), self.walker.endings.end(), &ending_comes_first)
        while first < count:
            self.alike.clear()
            last = first
            while last < count and self.walker.are_alike(endings + first, endings + last):
                self.alike.push_back(endings[last].pattern)
                last += 1
            self.add_bundle(endings + first, bundle, self.patterns.select(
                self.patterns.set_of[bundle], self.alike, endings[first].bonus
            ))
            first = last
        return 0

    cdef inline int add_bundle(
        self, const Ending* ending, Index bundle, Index selection
    ) except -1 nogil:
        cdef Index child, variant = self.variants.find(
            self.waiting.back(), ending.state, ending.marks
        )
        self.variants.add_bundle(
            VariantBundle(variant, bundle, selection, self.variants.children.size(), NONE)
        )
        for child in range(ending.children, ending.children + self.walker.arity):
            self.variants.children.push_back(self.walker.children[child])
        return 0


cdef inline bool ending_comes_first(const Ending& one, const Ending& other) noexcept nogil:
    if one.key != other.key:
        return one.key < other.key
    if one.bonus != other.bonus:
        return one.bonus < other.bonus
    return one.pattern < other.pattern or (
        one.pattern == other.pattern and one.children < other.children
    )
