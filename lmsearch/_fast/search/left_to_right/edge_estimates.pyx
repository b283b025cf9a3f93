"""The Viterbi inside pass, with an estimate for each junction in an edge.

Most edges are too poor to be worth that. So a cell's edges are *read* only as far as they are
wanted, by their *promise*: the score without junctions, plus an allowance for each child's.
"""

cimport cython
from libc.math cimport INFINITY
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Interrupts, Range, append, as_index, leave_spare, prefetch
from ..core cimport take_spare
from ..forest cimport BOS_TOKEN, EOS_TOKEN, MAX_DERIVATION_SIZE, Deficits, Outline
from ..forest cimport ScoredRule, child_cell, child_of, is_gap, origin_of, ranked_rules

# In log10 of the model's score.
cdef double ALLOWANCE = 1
cdef double INSIDE_MARGIN = 1.5  # The inside pass reads this far behind each cell's best edge.

# An edge that has been read. As it passes down its cell's trie, it sheds its symbols.
cdef struct TargetEdge:
    double estimate  # Of the symbols that it has left, and its own score.
    double own_score  # All but its children's scores and the model's.
    const TargetSymbol* symbols
    const Index* children  # Only while the graph stands still.
    Index charges  # Where those of its symbols start.
    Index bundle, table
    Index advance  # The part of its cell's size that its children and its runs so far leave.
    Index next  # Another edge that waits at the same place, or NONE.

# The best of a bundle's edges that have not been read.
cdef struct Unread:
    double promise  # Infinitely low if there is none.
    Index rank
    Index size  # Of the children together.


@cython.final
cdef class EdgeEstimates:
    """The rules of `deficits` must be ranked."""

    cdef Outline outline
    cdef readonly Deficits deficits
    cdef Junctions junctions
    cdef TargetSymbol[5] markers  # Each as a run of its own.
    cdef readonly vector[double] inside  # By cell: the estimate of its best edge.
    cdef vector[Index] sizes  # By cell.
    cdef vector[Index] fresh  # By cell: the first of the edges that its trie lacks, or NONE.
    cdef vector[TargetEdge] edges
    cdef vector[double] charges  # By symbol: its estimate, with that of the junction before it.
    cdef vector[Unread] unread  # By bundle.
    cdef Interrupts interrupts

    def __cinit__(self, Deficits deficits not None, Space space not None):
        self.outline, self.deficits = deficits.outline, deficits
        self.junctions = Junctions(NextTokens(space, self.outline))
        for place, token in enumerate([END_TOKEN, BOS_TOKEN, END_TOKEN, EOS_TOKEN, END_TOKEN]):
            self.markers[<int>place] = TargetSymbol(token, 0, 0)
        name_runs(self.markers + 1)
        name_runs(self.markers + 3)
        take_spare(self.edges)
        take_spare(self.charges)
        self.inside.resize(self.outline.root + 1, -INFINITY)
        self.sizes.resize(self.inside.size())
        self.fresh.resize(self.inside.size(), NONE)
        self.unread.resize(deficits.of_bundle.size())

    def __dealloc__(self):
        leave_spare(self.edges)
        leave_spare(self.charges)

    def find_inside(self):
        """False if the root has no derivation."""
        cdef Index cell
        with nogil:
            for cell in range(self.inside.size()):
                self.read_cell(cell, self.begin_cell(cell))
                self.read_cell(cell, self.best_fresh(cell) - INSIDE_MARGIN * self.junctions.unit)
                self.inside[cell] = self.best_fresh(cell)
                if self.junctions.unit:
                    self.keep_ends(cell)
        return self.inside.back() > -INFINITY

    def find_deficits(self):
        """A bundle's inside score is its best edge's estimate or, if that is more, promise."""
        cdef double* scores = self.deficits.of_bundle.data()
        cdef size_t bundle
        cdef TargetEdge edge
        with nogil:
            for bundle in range(self.unread.size()):
                scores[bundle] = self.unread[bundle].promise
            for edge in self.edges:
                scores[edge.bundle] = max(scores[edge.bundle], edge.estimate)
            self.deficits.go_down(self.inside.data())

    cdef double begin_cell(self, Index cell) noexcept nogil:
        """Returns the most that an edge promises.

        A cell's *size* stands for its source words. It is the most edges with under two children
        in any of its derivations, since each of those usually translates a word or more.
        """
        cdef Range bundles = self.outline.graph.cells[cell].bundles
        cdef Index bundle, child, below, arity, size
        cdef double promise, best = -INFINITY
        for bundle in range(bundles.begin, bundles.end):
            arity, size = self.outline.graph.bundles[bundle].arity, 0
            promise = self.deficits.estimate(bundle) + ALLOWANCE * self.junctions.unit * arity
            for child in range(arity):
                below = child_cell(self.outline.graph, bundle, child)
                promise, size = promise + self.inside[below], size + self.sizes[below]
            self.unread[bundle], best = Unread(promise, 0, size), max(best, promise)
            self.sizes[cell] = max(self.sizes[cell], size + (arity < 2))
        return best

    cdef double read_cell(self, Index cell, double least) except? -1 nogil:
        """Reads the edges that promise `least` or more. Returns what the best of the rest does."""
        cdef Range bundles = self.outline.graph.cells[cell].bundles
        cdef Index bundle, edge, first = self.edges.size()
        cdef double best = -INFINITY
        for bundle in range(bundles.begin, bundles.end):
            if self.unread[bundle].promise >= least and self.unread[bundle].promise > -INFINITY:
                self.read_bundle(cell, bundle, least)
            best = max(best, self.unread[bundle].promise)
        for edge in range(first, self.edges.size()):  # By now their symbols have been fetched.
            self.interrupts.tick()
            self.estimate(&self.edges[edge], cell)
        return best

    cdef int read_bundle(self, Index cell, Index bundle, double least) except -1 nogil:
        cdef Range rules = self.outline.graph.bundles[bundle].rules
        cdef Index table = origin_of(self.outline, bundle).table
        cdef const ScoredRule* rule = ranked_rules(self.deficits, table) + rules.begin
        cdef const TargetSymbol* symbols = (
            (<WordEstimates>self.deficits.rankings[table]).symbols.data()
        )
        cdef const Index* children = (
            self.outline.graph.children.data() + self.outline.graph.bundles[bundle].children
        )
        cdef Unread* unread = &self.unread[bundle]
        cdef double extra = self.deficits.estimate(bundle) - rule.score
        cdef Index advance = self.sizes[cell] - unread.size
        as_index(self.edges.size() + (rules.end - rules.begin))
        rule += unread.rank
        while unread.promise >= least and unread.promise > -INFINITY:
            prefetch(symbols + rule.pieces)
            append(self.edges, TargetEdge(
                0, rule.score + extra, symbols + rule.pieces, children, 0, bundle, table, advance,
                self.fresh[cell],
            ))
            self.fresh[cell], unread.rank = self.edges.size() - 1, unread.rank + 1
            if unread.rank == rules.end - rules.begin:
                unread.promise = -INFINITY
            else:
                unread.promise, rule = unread.promise + (rule[1].score - rule.score), rule + 1
        return 0

    cdef inline int estimate(self, TargetEdge* edge, Index cell) except -1 nogil:
        """The root's edges also have a junction with the start of the sentence."""
        cdef const TargetSymbol* symbol = edge.symbols
        cdef Part after, before = part_at(edge, self.markers + 1)
        cdef bint has_junctions = self.junctions.unit != 0, is_joined = cell == self.outline.root
        cdef double charge, total = 0, words = 0, weight = self.junctions.tokens.weight
        edge.charges = as_index(self.charges.size())
        while symbol.token != END_TOKEN:
            after = part_at(edge, symbol)
            if after.symbol:
                charge = weight * symbol.estimate
                words += charge
            else:
                charge = self.inside[after.key]
                is_joined |= symbol != edge.symbols
            if is_joined and has_junctions:
                charge += weight * self.junctions.gain(before, after)
            append(self.charges, charge)
            total += charge
            before, is_joined, symbol = after, not after.symbol, symbol + 1
        if has_junctions:
            total += weight * self.deposit(cell, edge, symbol - 1)
        edge.own_score -= words
        edge.estimate = total + edge.own_score
        return check_score(edge.estimate)

    cdef inline double deposit(
        self, Index cell, const TargetEdge* edge, const TargetSymbol* last
    ) except? -1 nogil:
        """What an edge pays in advance, in log10, for the junction after it.

        Or the estimates would favour putting off a word that few others follow, such as a full
        stop, from the end of one cell to the end of the next.
        """
        cdef Index end = self.outline.graph.cells[cell].span.end
        cdef Index final = self.outline.graph.cells[self.outline.root].span.end
        if cell == self.outline.root or end == final != NONE:
            return self.junctions.gain(part_at(edge, last), part_at(edge, self.markers + 3))
        return last[1].estimate if end < final else 0

    cdef double best_fresh(self, Index cell) noexcept nogil:
        cdef double best = -INFINITY
        cdef Index edge = self.fresh[cell]
        while edge != NONE:
            best, edge = max(best, self.edges[edge].estimate), self.edges[edge].next
        return best

    cdef int keep_ends(self, Index cell) except -1 nogil:
        cdef Ends ends = no_ends()
        cdef Index found, number = self.fresh[cell]
        cdef const TargetEdge* edge
        cdef const TargetSymbol* last
        cdef float deficit, deposit
        while number != NONE:
            edge = &self.edges[number]
            deficit = (self.inside[cell] - edge.estimate) / self.junctions.unit
            if has_room(ends.firsts, deficit):
                found = self.junctions.find_ends(part_at(edge, edge.symbols))
                offer_ends(ends.firsts, self.junctions.ends[found].firsts, deficit, 0)
            if has_room(ends.lasts, deficit):
                last = edge.symbols
                while last[1].token != END_TOKEN:
                    last += 1
                found = self.junctions.find_ends(part_at(edge, last))
                deposit = self.deposit(cell, edge, last)
                offer_ends(ends.lasts, self.junctions.ends[found].lasts, deficit, deposit)
            number = edge.next
        self.junctions.ends[cell] = ends
        return 0


cdef inline Part part_at(const TargetEdge* edge, const TargetSymbol* symbol) noexcept nogil:
    if is_gap(symbol.token):
        return Part(edge.children[child_of(symbol.token)], NONE, NULL)
    return Part(symbol.key - edge.table, edge.table, symbol)


cdef Py_ssize_t largest_derivation(EdgeEstimates estimates) except -1 nogil:
    """The most edges in a derivation of those read, or one more than the limit on that."""
    cdef vector[size_t] counts
    cdef Index cell, bundle, child
    cdef Range bundles
    cdef size_t count
    counts.resize(estimates.inside.size())
    for cell in range(counts.size()):
        bundles = estimates.outline.graph.cells[cell].bundles
        for bundle in range(bundles.begin, bundles.end):
            count = 1
            for child in range(estimates.outline.graph.bundles[bundle].arity):
                count += counts[child_cell(estimates.outline.graph, bundle, child)]
            if estimates.unread[bundle].rank:
                counts[cell] = max(counts[cell], min(count, <size_t>MAX_DERIVATION_SIZE + 1))
    return counts.back()
