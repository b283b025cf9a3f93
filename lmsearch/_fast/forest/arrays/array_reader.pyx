"""Builds a graph from flat arrays, which it checks. Each edge is a bundle, and its rule's index."""

cimport cython
from libc.stdint cimport int64_t
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Range, address, append, as_index, make_room, text_of

from lmsearch.errors import InputError, LimitError


def read_arrays(
    heads, offsets, symbols, scores, spell, size_t words, size_t cells, spans, features
):
    """The graph and its root. Nothing else may hold the arrays, whose lengths must agree.

    `spell` gives the word or marker with a number. `features` is None, or names and three arrays.
    """
    cdef ArrayReader reader = ArrayReader(heads, offsets, symbols, spell, words, cells)
    reader.read_rules(<const double*>address(scores, "float64", len(heads)))
    if features is not None:
        reader.read_features(*features)
    reader.sort_edges()
    reader.order_cells()
    reader.write_cells(<int64_t*>(NULL if spans is None else address(spans, "int64", 2 * cells)))
    reader.check_markers()
    return reader.graph, reader.place_of[cells - 1]


cdef object array_error(str name, size_t position, str cause):
    return InputError(f"{name}[{position}] {cause}")


cdef int check_offsets(const int64_t* offsets, size_t rows, size_t size, str name) except -1:
    cdef size_t row
    for row in range(rows):
        if offsets[row + 1] < offsets[row]:
            raise array_error(name, row + 1, f"falls, from {offsets[row]} to {offsets[row + 1]}")
    if offsets[0] != 0:
        raise array_error(name, 0, f"must be 0, not {offsets[0]}")
    if offsets[rows] != <int64_t>size:
        raise array_error(name, rows, f"must be {size:,}, the length of all, not {offsets[rows]}")
    return 0


@cython.final
cdef class ArrayReader:
    cdef Graph graph
    cdef RuleTable table
    cdef const int64_t* heads
    cdef const int64_t* offsets
    cdef const int64_t* symbols
    cdef size_t edges, cells
    cdef object spell
    cdef vector[Token] token_of  # By word; negative until it is needed.
    cdef vector[Index] by_head, starts  # The edges, and where each cell's start among them.
    cdef vector[Index] order, place_of  # The cells with children first, and each one's place there.
    cdef bint is_ordered, has_markers

    def __cinit__(self, heads, offsets, symbols, spell, size_t words, size_t cells):
        self.edges, self.cells, self.spell = as_index(len(heads)), as_index(cells), spell
        self.heads = <const int64_t*>address(heads, "int64", self.edges)
        self.offsets = <const int64_t*>address(offsets, "int64", self.edges + 1)
        self.symbols = <const int64_t*>address(symbols, "int64", 0)
        check_offsets(self.offsets, self.edges, as_index(len(symbols)), "offsets")
        self.token_of.resize(words, -1)
        self.graph, self.is_ordered = Graph(), True
        self.table = self.graph.table

    cdef int read_rules(self, const double* scores) except -1:
        cdef Index edge
        make_room(self.table.rules, self.edges)
        make_room(self.table.tokens, self.offsets[self.edges])
        make_room(self.table.notes, self.edges)
        make_room(self.table.indices, self.edges)
        self.table.rules.resize(self.edges)
        self.table.tokens.resize(self.offsets[self.edges])
        self.table.notes.resize(self.edges, RuleNotes(NONE, NONE))
        self.table.begin_indices(self.edges)
        for edge in range(self.edges):
            if not 0 <= self.heads[edge] < <int64_t>self.cells:
                raise array_error("heads", edge, f"is {self.heads[edge]}, which is no cell")
            self.read_target(edge)
            self.table.rules[edge] = Rule(
                Range(self.offsets[edge], self.offsets[edge + 1]), Range(0, 0), scores[edge]
            )
            self.table.indices[edge].index = edge
            self.table.has_masked |= is_masked(self.table, edge)
        return 0

    cdef inline int read_target(self, Index edge) except -1:
        cdef int64_t position, symbol
        cdef Index gaps = 0
        for position in range(self.offsets[edge], self.offsets[edge + 1]):
            symbol = self.symbols[position]
            if symbol < 0:
                self.table.tokens[position] = self.token_at(position)
            elif symbol < <int64_t>self.cells:
                self.table.tokens[position], gaps = gap_token(gaps), gaps + 1
                self.is_ordered &= symbol < self.heads[edge]
            else:
                raise array_error("symbols", position, f"is {symbol}, which is no cell")
        if gaps > MAX_ARITY:
            raise LimitError(f"the edge at offsets[{edge}] has over {MAX_ARITY:,} children")
        return 0

    cdef inline Py_ssize_t token_at(self, size_t position) except -1:
        cdef size_t word = ~self.symbols[position]
        if word >= self.token_of.size():
            cause = f"is ~{word}, but there are {self.token_of.size():,} words"
            raise array_error("symbols", position, cause)
        if self.token_of[word] < 0:
            spelt = self.spell(word)
            is_marker = not isinstance(spelt, str)
            self.has_markers |= is_marker
            self.token_of[word] = (
                MARKERS.index(spelt) if is_marker else self.table.words.add(text_of(spelt))
            )
        return self.token_of[word]

    def read_features(self, names, offsets, columns, values):
        cdef size_t position, count = len(columns)
        cdef const int64_t* starts = <const int64_t*>address(offsets, "int64", self.edges + 1)
        cdef const int64_t* column = <const int64_t*>address(columns, "int64", count)
        cdef const double* value = <const double*>address(values, "float64", count)
        cdef vector[Index] numbers = [self.table.feature_names.add(text_of(n)) for n in names]
        check_offsets(starts, self.edges, as_index(count), "feature offsets")
        self.table.feature_values.assign(value, value + count)
        for position in range(count):
            if not 0 <= column[position] < <int64_t>numbers.size():
                cause = f"is {column[position]}, but there are {numbers.size():,} names"
                raise array_error("feature columns", position, cause)
            self.table.feature_numbers.push_back(numbers[column[position]])
        for position in range(self.edges):
            self.table.rules[position].features = Range(starts[position], starts[position + 1])

    cdef int sort_edges(self) except -1:
        """A counting sort, which keeps the order within a cell."""
        cdef size_t edge, cell
        self.starts.resize(self.cells + 2)
        make_room(self.by_head, self.edges)
        self.by_head.resize(self.edges)
        for edge in range(self.edges):
            self.starts[self.heads[edge] + 2] += 1
        for cell in range(self.cells):
            self.starts[cell + 2] += self.starts[cell + 1]
        for edge in range(self.edges):
            self.by_head[self.starts[self.heads[edge] + 1]] = edge
            self.starts[self.heads[edge] + 1] += 1
        return 0

    cdef int order_cells(self) except -1:
        """Depth first. If children are numbered before their parents, each keeps its number."""
        cdef vector[char] is_open = vector[char](self.cells, False)
        cdef vector[Index] waiting
        cdef Index cell, first
        self.place_of.resize(self.cells, NONE)
        for first in range(self.cells):
            waiting.push_back(first)
            while not waiting.empty():
                cell = waiting.back()
                if self.place_of[cell] == NONE and not is_open[cell] and not self.is_ordered:
                    is_open[cell] = True
                    self.await_children(cell, is_open.data(), waiting)
                    continue
                waiting.pop_back()
                if self.place_of[cell] == NONE:
                    self.place_of[cell], is_open[cell] = self.order.size(), False
                    self.order.push_back(cell)
        return 0

    cdef int await_children(self, Index cell, char* is_open, vector[Index]& waiting) except -1:
        cdef int64_t position, child
        cdef Index place, edge
        for place in range(self.starts[cell], self.starts[cell + 1]):
            edge = self.by_head[place]
            for position in range(self.offsets[edge], self.offsets[edge + 1]):
                child = self.symbols[position]
                if child >= 0 and is_open[child]:
                    raise array_error("symbols", position, f"closes a cycle through cell {child}")
                if child >= 0 and self.place_of[child] == NONE:
                    waiting.push_back(child)
        return 0

    cdef int write_cells(self, const int64_t* spans) except -1:
        cdef Index cell, place
        cdef Range span = Range(NONE, NONE)
        make_room(self.graph.bundles, self.edges)
        make_room(self.graph.children, self.offsets[self.edges])
        for cell in self.order:
            for place in range(self.starts[cell], self.starts[cell + 1]):
                self.write_edge(self.by_head[place])
            if spans:
                span = Range(spans[2 * cell], spans[2 * cell + 1])  # -1 becomes NONE.
            self.graph.finish_cell(NONE, span)
        return 0

    cdef inline int write_edge(self, Index edge) except -1:
        cdef Index first = self.graph.children.size()
        cdef int64_t position
        for position in range(self.offsets[edge], self.offsets[edge + 1]):
            if self.symbols[position] >= 0:
                self.graph.children.push_back(self.place_of[self.symbols[position]])
        append(
            self.graph.bundles,
            Bundle(Range(edge, edge + 1), first, self.graph.children.size() - first),
        )
        return 0

    cdef int check_markers(self) except -1:
        cdef Index number
        cdef Range rules
        if self.has_markers:
            self.graph.follow_markers()
        for number in range(self.edges if self.has_markers else 0):
            if self.graph.markers_of(Range(number, number + 1)) & MISPLACED:
                rules = self.graph.bundles[number].rules
                cause = "starts an edge with ls.BOS after its start, or ls.EOS before its end"
                raise array_error("symbols", self.offsets[rules.begin], cause)
        return 0
