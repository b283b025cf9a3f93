"""The product of a forest and an automaton (Bar-Hillel, Perles and Shamir, 1961), as it grows.

A *visit* enters a cell in one state. Its *variants* are the ways to leave: the product's cells.
"""

cimport cython
from libcpp.vector cimport vector

from ..core cimport NONE, Index, PairMap, append, as_index

cdef struct Visit:
    Index cell
    Index state
    Index variants  # The first, or NONE.
    Index next_bundle  # That has yet to be walked.

cdef struct Variant:
    Marks marks
    Index cell
    Index state  # That it leaves in.
    Index next  # Of the same visit, or NONE.
    Index first_bundle, last_bundle

cdef struct VariantBundle:
    Index head  # A variant.
    Index bundle  # Of the forest.
    Index selection  # Of its rules, or NONE for all.
    Index children  # Where they start in `Variants.children`.
    Index next  # Of the same variant, or NONE.


@cython.final
cdef class Variants:
    cdef vector[Visit] visits
    cdef vector[Index] first_visits  # By cell. Most cells get no other.
    cdef PairMap visit_of  # By cell and state.
    cdef vector[Variant] all
    cdef vector[VariantBundle] bundles
    cdef vector[Index] children  # Variants.

    def __cinit__(self, Outline outline not None):
        self.first_visits.resize(outline.root + 1, NONE)
        self.visit_of.reset(outline.root)
        self.bundles.reserve(2 * outline.graph.bundles.size())

    cdef Py_ssize_t add_visit(self, Index cell, Index state, Index first_bundle) except -1 nogil:
        cdef Index number = as_index(self.visits.size())
        self.visits.push_back(Visit(cell, state, NONE, first_bundle))
        self.first_visits[cell] = min(self.first_visits[cell], number)
        return self.visit_of.setdefault(cell, state, number)

    cdef inline Index visit_to(self, Index cell, Index state) noexcept nogil:
        """NONE if it has yet to be made."""
        cdef Index first = self.first_visits[cell]
        if first == NONE or self.visits[first].state == state:
            return first
        return self.visit_of.get(cell, state)

    cdef inline Py_ssize_t find(self, Index visit, Index state, Marks marks) except -1 nogil:
        """The variant is made if it is new."""
        cdef Index previous = NONE, number = self.visits[visit].variants
        while number != NONE:
            if self.all[number].state == state and self.all[number].marks == marks:
                return number
            previous, number = number, self.all[number].next
        number = as_index(self.all.size())
        self.all.push_back(Variant(marks, self.visits[visit].cell, state, NONE, NONE, NONE))
        if previous == NONE:
            self.visits[visit].variants = number
        else:
            self.all[previous].next = number
        return number

    cdef inline int add_bundle(self, VariantBundle bundle) except -1 nogil:
        cdef Variant* head = &self.all[bundle.head]
        cdef Index number = as_index(self.bundles.size())
        append(self.bundles, bundle)
        if head.first_bundle == NONE:
            head.first_bundle = number
        else:
            self.bundles[head.last_bundle].next = number
        head.last_bundle = number
        return 0

    cdef bint drop_dominated(self, Index visit) noexcept nogil:
        """Keeps of a visit's variants only those that meet the most. True if any is dropped."""
        cdef Index* link = &self.visits[visit].variants
        cdef bint has_dropped = False
        while link[0] != NONE:
            if self.is_dominated(link[0], self.visits[visit].variants):
                link[0], has_dropped = self.all[link[0]].next, True
            else:
                link = &self.all[link[0]].next
        return has_dropped

    cdef bint is_dominated(self, Index number, Index rival) noexcept nogil:
        cdef const Variant* variant = &self.all[number]
        while rival != NONE:
            if rival != number and self.all[rival].state == variant.state:
                if not variant.marks & ~self.all[rival].marks:
                    return True
            rival = self.all[rival].next
        return False
