"""The words that can follow a prefix in a forest, each with its best derivation's score.

It is Earley's algorithm with Viterbi scores (Stolcke, 1995), whose columns form a trie of prefixes.
An item's *inner* score has the best inside score for each child that it has yet to pass, and a
call's *outer* score is the best of all that lies around its cell. So their sum is exact.
"""

cimport cython
from libc.math cimport INFINITY
from libcpp.vector cimport vector

from ..core cimport NONE, Heap, Index, Interrupts, PairMap, Range, as_index, str_of, text_of

cdef struct PrefixItem:
    double inner
    Index position  # Of its next symbol.
    Index call
    Index next  # Another item that waits for the same call, or NONE.

cdef struct PrefixCall:
    double outer
    Index cell
    Index callers  # The first, or NONE.


@cython.final
cdef class PrefixChart:
    """A prefix is a number. For one thread."""

    cdef FlatForest forest
    cdef vector[PrefixCall] calls
    cdef vector[PrefixItem] callers
    cdef vector[PrefixItem] scans  # Items before a word.
    cdef vector[Index] first_scans  # By prefix.
    cdef readonly bint has_pruned
    # The rest is for the prefix in hand.
    cdef double least, ending
    cdef Index first_call
    cdef vector[PrefixItem] moved  # Items that have passed the last word.
    cdef PairMap moved_at  # By position and call; for a whole cell, by NONE and call.
    cdef Heap to_complete, to_predict  # Children first; parents first.
    cdef vector[Index] call_of  # By cell; it may be an earlier prefix's.
    cdef Interrupts interrupts

    def __cinit__(self, FlatForest forest not None):
        self.forest = forest
        self.call_of.resize(forest.cells.size(), NONE)

    def start(self, double least):
        """The empty prefix, and the scores of its next words. None stands for the end.

        A derivation that scores under `least` may be left out.
        """
        cdef Index root = self.forest.cells.size() - 1
        self.begin(least)
        self.ending = self.forest.cells[root].empty
        self.to_predict.push(root, self.calls.size(), 0)
        self.calls.push_back(PrefixCall(0, root, NONE))
        return self.finish()

    def extend(self, Index prefix, str word not None, double least):
        """The same for a prefix with one more word."""
        cdef Token token = self.forest.table.words.find(text_of(word))
        cdef Index number, first = self.first_scans.at(prefix)
        cdef PrefixItem item
        self.begin(least)
        for number in range(first, self.first_scans[prefix + 1]):
            item = self.scans[number]
            if self.forest.symbols[item.position] == token:
                self.move(item, item.inner)
        return self.finish()

    cdef int begin(self, double least) except -1:
        self.least, self.ending, self.first_call = least, -INFINITY, self.calls.size()
        self.first_scans.push_back(as_index(self.scans.size()))
        self.moved_at.reset(self.moved.size())
        self.moved.clear()
        return 0

    cdef tuple finish(self):
        cdef Index number
        cdef PrefixItem item
        with nogil:
            while not self.to_complete.empty():
                self.visit_moved(self.moved[self.to_complete.pop().what])
            while not self.to_predict.empty():
                self.predict(self.to_predict.pop().what)
        best = {}
        for number in range(self.first_scans.back(), self.scans.size()):
            item = self.scans[number]
            token, score = self.forest.symbols[item.position], self.total(item.call, item.inner)
            if score > best.setdefault(token, score):
                best[token] = score
        words = {str_of(self.forest.table.words.spelling(token)): best[token] for token in best}
        if self.ending > -INFINITY:
            words[None] = self.ending
        return self.first_scans.size() - 1, words

    cdef inline double total(self, Index call, double inner) noexcept nogil:
        return self.calls[call].outer + inner

    cdef inline bint admits(self, Index call, double inner) noexcept nogil:
        if inner > -INFINITY and self.total(call, inner) < self.least:
            self.has_pruned = True
            return False
        return inner > -INFINITY

    cdef int move(self, PrefixItem item, double inner) except -1 nogil:
        """Past its next symbol. Positions rise with cells, so they order the completions."""
        cdef Index place = item.position + 1, number = self.moved.size()
        cdef bint is_whole = self.forest.symbols[place] == END_OF_EDGE
        if not self.admits(item.call, inner):
            return 0
        number = self.moved_at.setdefault(NONE if is_whole else place, item.call, number)
        if number == self.moved.size():
            self.moved.push_back(PrefixItem(inner, place, item.call, NONE))
            # A whole cell waits for all its edges, and so comes after any of its positions.
            self.to_complete.push(
                -(2.0**32 * self.calls[item.call].cell + (NONE if is_whole else place)), number, 0
            )
        self.moved[number].inner = max(self.moved[number].inner, inner)
        return 0

    cdef int visit_moved(self, PrefixItem item) except -1 nogil:
        cdef Token symbol = self.forest.symbols[item.position]
        cdef const FlatCell* cell
        self.interrupts.tick()
        if symbol == END_OF_EDGE:
            return self.complete(item)
        self.wait(item)
        if is_gap(symbol):
            cell = &self.forest.cells[child_of(symbol)]
            self.move(item, item.inner - cell.inside + cell.empty)
        return 0

    cdef int complete(self, PrefixItem whole) except -1 nogil:
        cdef Index number = self.calls[whole.call].callers
        cdef double change = whole.inner - self.forest.cells[self.calls[whole.call].cell].inside
        if number == NONE:
            self.ending = whole.inner
        while number != NONE:
            self.move(self.callers[number], self.callers[number].inner + change)
            number = self.callers[number].next
        return 0

    cdef int wait(self, PrefixItem item) except -1 nogil:
        """For its next word or cell."""
        cdef Token symbol = self.forest.symbols[item.position]
        if not is_gap(symbol):
            self.scans.push_back(item)
            return 0
        cdef Index cell = child_of(symbol), number = self.call_of[child_of(symbol)]
        if number == NONE or number < self.first_call:
            number = self.call_of[cell] = as_index(self.calls.size())
            self.calls.push_back(PrefixCall(-INFINITY, cell, NONE))
            self.to_predict.push(cell, number, 0)
        cdef double outer = self.total(item.call, item.inner) - self.forest.cells[cell].inside
        self.calls[number].outer = max(self.calls[number].outer, outer)
        item.next, self.calls[number].callers = self.calls[number].callers, self.callers.size()
        self.callers.push_back(item)
        return 0

    cdef int predict(self, Index call) except -1 nogil:
        """An edge passes its empty children at once, so no call ends where it begins."""
        cdef Range edges = self.forest.cells[self.calls[call].cell].edges
        cdef const Token* symbols = self.forest.symbols.data()
        cdef const FlatEdge* flat = self.forest.edges.data()
        cdef const FlatCell* child
        cdef PrefixItem item
        cdef Index edge
        for edge in range(edges.begin, edges.end):
            self.interrupts.tick()
            item = PrefixItem(flat[edge].inside, flat[edge].start, call, NONE)
            if not self.admits(call, item.inner):
                break
            while symbols[item.position] != END_OF_EDGE and self.admits(call, item.inner):
                self.wait(item)
                if not is_gap(symbols[item.position]):
                    break
                child = &self.forest.cells[child_of(symbols[item.position])]
                item.inner += child.empty - child.inside
                item.position += 1
        return 0
