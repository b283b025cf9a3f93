"""Walks the automaton along a bundle's patterns, through each variant of each child."""

cimport cython
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Range, append, hash_pair

cdef enum:
    MOST_WIDE_ENDINGS = 64  # Of one pattern with over two gaps, before it is better cut in pieces.

cdef enum Progress:
    WALKED
    LACKS_VISIT  # To a child, which `Walker.wanted` names.
    TOO_WIDE
    TOO_LONG

# Where a walk along a pattern ends.
cdef struct Ending:
    Marks marks
    double bonus
    Index key  # A hash of all but the pattern.
    Index state
    Index pattern
    Index children  # Where they start in `Walker.children`.


@cython.final
cdef class Walker:
    cdef Outline outline
    cdef Moves moves
    cdef Patterns patterns
    cdef Neighbours neighbours
    cdef Variants variants
    cdef bint may_cut
    cdef Py_ssize_t steps_left
    # The rest is for the bundle in hand.
    cdef Index cell, entry, pattern, arity
    cdef const Index* cells  # Its children.
    cdef vector[Index] chosen  # By child: a variant.
    cdef bint has_moved  # Whether a child has left in another state than the entry.
    cdef size_t most_endings
    cdef vector[Ending] endings
    cdef vector[Index] children
    cdef Visit wanted

    def __cinit__(self, Neighbours neighbours not None, Variants variants not None):
        self.neighbours, self.variants, self.patterns = neighbours, variants, neighbours.patterns
        self.outline, self.moves = neighbours.outline, neighbours.patterns.moves
        self.chosen.resize(MAX_ARITY)

    cdef inline void begin(self, const Visit* visit) noexcept nogil:
        self.cell, self.entry, self.has_moved = visit.cell, visit.state, False
        self.arity = self.outline.graph.bundles[visit.next_bundle].arity
        self.cells = children_of(self.outline.graph, visit.next_bundle)
        self.endings.clear()
        self.children.clear()

    cdef inline int walk(self, Index pattern) except -1 nogil:
        """Returns a `Progress`."""
        self.pattern, self.most_endings = pattern, self.endings.size() + MOST_WIDE_ENDINGS
        return self.walk_on(self.patterns.all[pattern].symbols, Move(self.entry, 0, 0))

    cdef int walk_on(self, Range symbols, Move so_far) except -1 nogil:
        self.steps_left -= 1
        if self.steps_left < 0:
            return TOO_LONG
        while symbols.begin < symbols.end:
            if is_gap(self.patterns.symbols[symbols.begin]):
                return self.walk_gap(symbols, so_far)
            if not self.take(&so_far, self.patterns.symbols[symbols.begin]):
                return WALKED
            symbols.begin += 1
        if self.may_cut and self.arity > 2 and self.endings.size() == self.most_endings:
            return TOO_WIDE
        self.end(so_far)
        return WALKED

    cdef inline bint take(self, Move* so_far, Index symbol) except -1 nogil:
        if symbol == OTHER_WORD and self.moves.finds_phrases:
            so_far.state = self.moves.home
            return True
        cdef const Move* move = self.moves.move(so_far.state, symbol)
        so_far[0] = Move(move.state, so_far.marks | move.marks, so_far.bonus + move.bonus)
        return move.state != NONE

    cdef inline int walk_gap(self, Range symbols, Move so_far) except -1 nogil:
        cdef Index child = child_of(self.patterns.symbols[symbols.begin]), cell = self.cells[child]
        cdef Index state = self.moves.simplest(so_far.state, self.neighbours.first_read(cell))
        if state == NONE:
            return WALKED
        cdef Index number = self.variants.visit_to(cell, state)
        if number == NONE:
            self.wanted.cell, self.wanted.state = cell, state
            return LACKS_VISIT
        cdef const Variant* variant
        cdef int progress = WALKED
        symbols.begin, number = symbols.begin + 1, self.variants.visits[number].variants
        while number != NONE and progress == WALKED:
            variant, self.chosen[child] = &self.variants.all[number], number
            self.has_moved |= variant.state != self.entry
            progress = self.walk_on(
                symbols, Move(variant.state, so_far.marks | variant.marks, so_far.bonus)
            )
            number = variant.next
        return progress

    cdef inline int end(self, Move so_far) except -1 nogil:
        """The root's walks go on to the end of the sentence, so that it has one variant."""
        cdef Index child, key
        if self.cell != self.outline.root:
            so_far.state = self.moves.simplest(
                so_far.state, self.neighbours.of_cell[self.cell].follow
            )
        elif self.take(&so_far, END_OF_SENTENCE):
            so_far.state = self.moves.home if so_far.marks == self.moves.all_marks else NONE
        if so_far.state == NONE:
            return 0
        key = hash_pair(so_far.state + 1, so_far.marks ^ so_far.marks >> 32) >> 32
        for child in range(self.arity):
            key = hash_pair(key, self.chosen[child]) >> 32
            self.children.push_back(self.chosen[child])
        append(self.endings, Ending(
            so_far.marks, so_far.bonus, key, so_far.state, self.pattern,
            self.children.size() - self.arity,
        ))
        return 0

    cdef inline bint are_alike(self, const Ending* one, const Ending* other) noexcept nogil:
        cdef Index child
        for child in range(self.arity):
            if self.children[one.children + child] != self.children[other.children + child]:
                return False
        return one.state == other.state and one.marks == other.marks and one.bonus == other.bonus
