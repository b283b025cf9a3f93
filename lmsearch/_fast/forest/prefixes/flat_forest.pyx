"""A forest's edges as strings of words and cells, with their Viterbi inside scores."""

cimport cython
from libc.math cimport INFINITY
from libcpp cimport bool
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from ..core cimport Index, Range, address, as_index

cdef enum:
    END_OF_EDGE = BOS_TOKEN  # Markers are left out, so their numbers are free.

cdef struct FlatEdge:
    double inside
    Index start  # In `FlatForest.symbols`.

cdef struct FlatCell:
    Range edges  # Best first.
    double inside, empty  # The best score, and the best with no words.


@cython.final
cdef class FlatForest:
    """`scores` is by rule, and `bonuses` by a word's number."""

    cdef RuleTable table
    cdef vector[Token] symbols  # A word, or a cell as a gap.
    cdef vector[FlatEdge] edges
    cdef vector[FlatCell] cells

    def __cinit__(self, Graph graph not None, Index root, scores, bonuses):
        cdef const double* by_word = <const double*>address(
            bonuses, "float64", graph.table.words.size()
        )
        cdef const double* by_rule = <const double*>address(
            scores, "float64", graph.table.rules.size()
        )
        cdef Index cell
        graph.cells.at(root)
        self.table = graph.table
        for cell in range(root + 1):
            self.add_cell(graph, cell, by_rule, by_word)

    cdef int add_cell(
        self, Graph graph, Index number, const double* scores, const double* by_word
    ) except -1:
        cdef FlatCell cell = FlatCell(Range(self.edges.size(), 0), -INFINITY, -INFINITY)
        cdef Index bundle, rule
        for bundle in range(graph.cells[number].bundles.begin, graph.cells[number].bundles.end):
            for rule in range(graph.bundles[bundle].rules.begin, graph.bundles[bundle].rules.end):
                self.add_edge(&cell, rule, children_of(graph, bundle), scores[rule], by_word)
        cell.edges.end = self.edges.size()
        sort(self.edges.begin() + cell.edges.begin, self.edges.end(), &edge_comes_first)
        self.cells.push_back(cell)
        return 0

    cdef int add_edge(
        self, FlatCell* cell, Index rule, const Index* children, double score, const double* by_word
    ) except -1:
        cdef FlatEdge edge = FlatEdge(score, as_index(self.symbols.size()))
        cdef Range tokens = self.table.rules[rule].tokens
        cdef Index position
        cdef Token token
        for position in range(tokens.begin, tokens.end):
            token = self.table.tokens[position]
            if is_gap(token):
                self.symbols.push_back(gap_token(children[child_of(token)]))
                edge.inside += self.cells[children[child_of(token)]].inside
                score += self.cells[children[child_of(token)]].empty
            elif token >= FIRST_WORD_TOKEN:
                self.symbols.push_back(token)
                edge.inside, score = edge.inside + by_word[token], -INFINITY
        self.symbols.push_back(END_OF_EDGE)
        if edge.inside > -INFINITY:
            self.edges.push_back(edge)
        cell.inside, cell.empty = max(cell.inside, edge.inside), max(cell.empty, score)
        return 0


cdef inline bool edge_comes_first(const FlatEdge& one, const FlatEdge& other) noexcept nogil:
    return one.inside > other.inside or (one.inside == other.inside and one.start < other.start)
