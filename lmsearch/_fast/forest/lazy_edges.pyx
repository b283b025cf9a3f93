"""Reads a hypergraph in the format of the `lazy` decoder."""

cimport cython
from libcpp.vector cimport vector

from ..core cimport (
    NONE,
    Index,
    Lines,
    Range,
    Text,
    equals,
    inside,
    is_bracketed,
    parse_count,
    quoted,
    take_token,
)


def read_lazy_graph(Lines lines not None):
    cdef LazyReader reader = LazyReader(lines)
    reader.read_graph()
    return reader.graph


@cython.final
cdef class LazyReader:
    cdef Lines lines
    cdef Graph graph
    cdef Text rest  # Of the line.
    cdef vector[Index] children

    def __cinit__(self, Lines lines):
        self.lines = lines
        self.graph = Graph()

    cdef int read_graph(self) except -1:
        cdef size_t[2] totals  # The edge total is only an upper bound.
        cdef size_t edges, _vertex, _edge
        self.read_counts(totals, 2, "a forest's header")
        if max(totals[0], totals[1]) > MAX_BUNDLES:
            raise self.lines.error(f"the header claims over the limit of {MAX_BUNDLES:,} edges")
        for _vertex in range(totals[0]):
            self.read_counts(&edges, 1, "the number of a vertex's edges")
            self.graph.begin_cell()
            for _edge in range(edges):
                self.read_edge()
            self.graph.finish_cell(NONE, Range(NONE, NONE))
        if self.lines.advance_past_blanks():
            raise self.lines.unexpected(f"the end of the file after {totals[0]} vertices")
        return 0

    cdef int next_line(self, str expected) except -1:
        if not self.lines.advance_past_blanks():
            raise self.lines.error(f"the file ends before {expected}")
        self.rest = self.lines.line
        return 0

    cdef int read_counts(self, size_t* counts, size_t how_many, str expected) except -1:
        cdef Text token
        cdef size_t index
        self.next_line(expected)
        for index in range(how_many):
            if not take_token(&self.rest, &token) or not parse_count(token, &counts[index]):
                raise self.lines.unexpected(expected)
        if take_token(&self.rest, &token):
            raise self.lines.unexpected(expected)
        return 0

    cdef int read_edge(self) except -1:
        self.next_line("an edge")
        self.graph.table.begin()
        self.read_target()
        self.read_features()
        cdef Index rule = self.graph.table.finish(0)
        return self.graph.add_bundle(
            Range(rule, rule + 1), self.children.data(), self.children.size()
        )

    cdef int read_target(self) except -1:
        cdef Text token, following
        cdef bint is_first = True
        self.children.clear()
        take_token(&self.rest, &token)
        while not equals(token, "|||"):
            if not take_token(&self.rest, &following):
                raise self.lines.unexpected("an edge, 'tokens ||| features'")
            if is_bracketed(token):
                self.put_reference(token)
            elif is_first and equals(token, "<s>"):
                self.graph.table.tokens.push_back(BOS_TOKEN)
            elif equals(token, "</s>") and equals(following, "|||"):
                self.graph.table.tokens.push_back(EOS_TOKEN)
            else:
                self.graph.table.put_word(token)
            token = following
            is_first = False
        return 0

    cdef int put_reference(self, Text token) except -1:
        cdef size_t vertex
        if not parse_count(inside(token), &vertex):
            raise self.lines.error(f"{quoted(token)} is in brackets but is no vertex number")
        if vertex >= self.graph.cells.size():
            raise self.lines.error(
                f"vertex {self.graph.cells.size()} refers to vertex {vertex}, which is not an "
                "earlier one: the graph has a cycle or is out of order"
            )
        if self.children.size() == MAX_ARITY:
            raise self.lines.error(f"the edge has more children than the limit of {MAX_ARITY:,}")
        self.graph.table.tokens.push_back(gap_token(self.children.size()))
        self.children.push_back(vertex)
        return 0

    cdef int read_features(self) except -1:
        cdef Text token, name, digits
        cdef double value
        while take_token(&self.rest, &token):
            if not split_feature(token, &name, &digits):
                name = token
                take_token(&self.rest, &digits)
            parse_value(self.lines, digits, token, &value)
            self.graph.table.put_feature(name, value)
        return 0
