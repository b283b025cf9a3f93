"""Each cell's edges as a trie over their target sides, built only as far as search looks.

The edges `the [3]`, `the [5] s` and `a [3]` give

    root ─┬─ the ─┬─ [3] ── end
          │       └─ [5] ── s ── end
          └─ a ────── [3] ── end

Edges wait at a node until search reaches it and *splits* it.
"""

cimport cython
from libc.math cimport INFINITY
from libcpp cimport bool
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Interrupts, Range, append, as_index, leave_spare, take_spare
from ..forest cimport Outline, Token, child_of, gap_token, is_gap

cdef enum:
    ADVANCE_BITS = 3
    MOST_ADVANCE = 7

# A way on from a node. Its scores are the best of its edges' estimates of all that they have left.
cdef struct Branch:
    double before, after  # Its symbol.
    Token symbol  # A cell as a gap token, END_TOKEN, or a token's number and then its advance.
    Index child  # The node that it leads to. For an END_TOKEN, the edge that ends.

cdef struct TargetNode:
    Range branches  # Best first.
    Index unsplit  # The first of the edges that have come this far and no further, or NONE.
    Token symbol  # That leads to it.
    # The chart's notes, which lie here so that they need no lookup.
    Index first_item
    double best_score


@cython.final
cdef class TargetTrie:
    cdef Outline outline
    cdef EdgeEstimates estimates
    cdef NextTokens tokens
    cdef vector[TargetNode] nodes  # The first are the cells' roots, in order.
    cdef vector[Branch] branches
    cdef vector[double] unread  # By cell: the most that an edge which it lacks promises.
    cdef vector[Index] by_token, by_cell  # The latest branch for each symbol.
    cdef Interrupts interrupts

    def __cinit__(self, EdgeEstimates estimates not None):
        cdef size_t cells = estimates.inside.size()
        self.outline, self.estimates = estimates.outline, estimates
        self.tokens = estimates.junctions.tokens
        take_spare(self.nodes)
        take_spare(self.branches)
        self.nodes.resize(cells, make_node(END_TOKEN))
        self.unread.resize(cells, INFINITY)
        self.by_cell.resize(cells, NONE)

    def __dealloc__(self):
        leave_spare(self.nodes)
        leave_spare(self.branches)

    cdef int grow(self, Index cell, double least) except -1 nogil:
        """Gives a cell's trie the edges that promise `least`, unless their estimates fall short."""
        cdef double unread = self.estimates.read_cell(cell, least)
        cdef Index* link = &self.estimates.fresh[cell]
        cdef Index wanted = NONE
        cdef TargetEdge* edge
        while link[0] != NONE:
            edge = &self.estimates.edges[link[0]]
            if edge.estimate >= least - ALLOWANCE * self.estimates.junctions.unit:
                link[0], edge.next, wanted = edge.next, wanted, link[0]
            else:
                link, unread = &edge.next, max(unread, edge.estimate)
        self.unread[cell] = unread
        return self.split(cell, wanted)

    cdef int split(self, Index node, Index edge) except -1 nogil:
        """Hands a list of edges to a node's children. Its branches move to the array's end."""
        cdef Range old = self.nodes[node].branches
        cdef Index index, following, first = self.branches.size()
        as_index(self.branches.size() + 2 * self.estimates.edges.size() + self.by_cell.size())
        self.interrupts.tick()
        for index in range(old.begin, old.end):
            if self.branches[index].symbol != END_TOKEN:
                self.latest_branch(self.branches[index].symbol)[0] = self.branches.size()
            append(self.branches, self.branches[index])
        while edge != NONE:
            following = self.estimates.edges[edge].next
            self.pass_down(first, edge)
            edge = following
        if self.branches.size() > first + 1:
            sort(self.branches.begin() + first, self.branches.end(), &branch_comes_first)
        self.nodes[node].branches = Range(first, self.branches.size())
        self.nodes[node].unsplit = NONE
        return 0

    cdef inline int pass_down(self, Index first_branch, Index number) except -1 nogil:
        cdef TargetEdge* edge = &self.estimates.edges[number]
        cdef Token symbol = edge.symbols.token
        if symbol == END_TOKEN and not edge.advance:
            append(self.branches, Branch(edge.estimate, edge.own_score, END_TOKEN, number))
            return 0
        if is_gap(symbol):
            symbol = gap_token(edge.children[child_of(symbol)])
        else:
            symbol = self.token_symbol(edge)
        cdef Index* latest = self.latest_branch(symbol)
        if latest[0] == NONE or latest[0] < first_branch:
            latest[0] = self.branches.size()
            append(self.branches, Branch(-INFINITY, -INFINITY, symbol, self.nodes.size()))
            append(self.nodes, make_node(symbol))
        cdef Branch* branch = &self.branches[latest[0]]
        branch.before = max(branch.before, edge.estimate)
        if edge.symbols.token != END_TOKEN:
            edge.estimate -= self.estimates.charges[edge.charges]
            edge.symbols, edge.charges = edge.symbols + 1, edge.charges + 1
        branch.after = max(branch.after, edge.estimate)
        edge.next, self.nodes[branch.child].unsplit = self.nodes[branch.child].unsplit, number
        return 0

    cdef inline Py_ssize_t token_symbol(self, TargetEdge* edge) except -1 nogil:
        """An edge's runs share its advance, at their ends. With no run, a silent token takes it."""
        cdef Token token = SILENT_TOKEN if edge.symbols.token == END_TOKEN else edge.symbols.token
        cdef Index advance = 0
        if edge.advance and (token == SILENT_TOKEN or ends_run(edge.symbols)):
            advance = (edge.advance - 1) // max(1, runs_from(edge.symbols)) + 1
            edge.advance -= advance
        advance = min(advance, <Index>MOST_ADVANCE)
        return token_number(self.tokens, edge.table, token) << ADVANCE_BITS | advance

    cdef inline Index* latest_branch(self, Token symbol) except NULL nogil:
        if is_gap(symbol):
            return &self.by_cell[child_of(symbol)]
        if <size_t>symbol >= self.by_token.size():
            self.by_token.resize(2 * symbol + 1, NONE)
        return &self.by_token[symbol]


cdef inline bint ends_run(const TargetSymbol* symbol) noexcept nogil:
    return is_in_run(symbol) and not is_in_run(symbol + 1)


cdef inline Index runs_from(const TargetSymbol* symbol) noexcept nogil:
    cdef Index runs = 0
    while symbol.token != END_TOKEN:
        runs += ends_run(symbol)
        symbol += 1
    return runs


cdef inline TargetNode make_node(Token symbol) noexcept nogil:
    return TargetNode(Range(0, 0), NONE, symbol, NONE, 0)


cdef inline bool branch_comes_first(const Branch& one, const Branch& other) noexcept nogil:
    if one.before != other.before:
        return one.before > other.before
    return one.child < other.child or (one.child == other.child and one.symbol < other.symbol)
