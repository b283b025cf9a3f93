"""The FIRST and FOLLOW sets of each cell: the symbols that can begin it, and that can come after.

If no word that follows a cell goes on with a phrase, it does not matter that the cell can end
half way through one. These sets are what keeps most cells from being split by state.
"""

cimport cython
from libcpp.vector cimport vector

from ..core cimport Index, Range

cdef struct Sides:
    SymbolSet first, follow
    bint can_be_empty


@cython.final
cdef class Neighbours:
    cdef Outline outline
    cdef Patterns patterns
    cdef vector[Sides] of_cell

    def __cinit__(self, Outline outline not None, Patterns patterns not None):
        self.outline, self.patterns = outline, patterns
        self.of_cell.resize(outline.root + 1)

    cdef void find(self) noexcept nogil:
        cdef Index cell
        for cell in range(self.of_cell.size()):
            self.read_cell(cell, False)
        self.of_cell.back().follow = bit_of(END_OF_SENTENCE)
        for cell in reversed(range(self.of_cell.size())):
            self.read_cell(cell, True)

    cdef inline void read_cell(self, Index cell, bint is_going_down) noexcept nogil:
        cdef Range patterns, bundles = self.outline.graph.cells[cell].bundles
        cdef const Index* children
        cdef Index bundle, pattern
        for bundle in range(bundles.begin, bundles.end):
            patterns = self.patterns.sets[self.patterns.set_of[bundle]].patterns
            children = children_of(self.outline.graph, bundle)
            for pattern in range(patterns.begin, patterns.end):
                if is_going_down:
                    self.add_follows(cell, self.patterns.all[pattern].symbols, children)
                else:
                    self.add_first(cell, self.patterns.all[pattern].symbols, children)

    cdef inline void add_first(self, Index cell, Range symbols, const Index* below) noexcept nogil:
        cdef Index position
        cdef Sides part
        for position in range(symbols.begin, symbols.end):
            part = self.sides_of(self.patterns.symbols[position], below)
            self.of_cell[cell].first |= part.first
            if not part.can_be_empty:
                return
        self.of_cell[cell].can_be_empty = True

    cdef inline void add_follows(
        self, Index cell, Range symbols, const Index* below
    ) noexcept nogil:
        cdef SymbolSet after = self.of_cell[cell].follow
        cdef Index position
        cdef Token symbol
        cdef Sides part
        for position in reversed(range(symbols.begin, symbols.end)):
            symbol = self.patterns.symbols[position]
            if is_gap(symbol):
                self.of_cell[below[child_of(symbol)]].follow |= after
            part = self.sides_of(symbol, below)
            after = part.first | (after if part.can_be_empty else 0)

    cdef inline Sides sides_of(self, Token symbol, const Index* below) noexcept nogil:
        if is_gap(symbol):
            return self.of_cell[below[child_of(symbol)]]
        return Sides(bit_of(symbol), 0, False)

    cdef inline SymbolSet first_read(self, Index cell) noexcept nogil:
        """What the automaton can read next, as the cell begins."""
        cdef const Sides* sides = &self.of_cell[cell]
        return sides.first | (sides.follow if sides.can_be_empty else 0)
