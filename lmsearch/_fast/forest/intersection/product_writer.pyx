"""Writes the next outline of an intersection: a product, or the last one with its edges cut."""

cimport cython
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Interrupts, Range, text_of


cdef class OutlineDraft:
    cdef Outline source
    cdef RuleStock stock
    cdef Graph graph
    cdef vector[Origin] origins
    cdef vector[Index] children  # Scratch.
    cdef Interrupts interrupts

    def __cinit__(self, Outline source not None, RuleStock stock not None):
        self.source, self.stock, self.graph = source, stock, Graph()
        self.graph.table = stock.own
        self.graph.labels.add_all(&source.graph.labels)

    cdef inline int add_bundle(self, Range rules, Origin origin) except -1 nogil:
        """Over `children`."""
        self.interrupts.tick()
        self.origins.push_back(origin)
        return self.graph.add_bundle(rules, self.children.data(), self.children.size())

    cdef Py_ssize_t finish_as(self, Index cell) except -1 nogil:
        cdef Cell source = self.source.graph.cells[cell]
        return self.graph.finish_cell(source.label, source.span)

    cdef Outline finished(self):
        cdef Outline outline = Outline(self.graph, len(self.graph) - 1, self.source.shared)
        outline.origins.swap(self.origins)
        outline.is_pruned = self.source.is_pruned
        return outline


@cython.final
cdef class ProductWriter(OutlineDraft):
    cdef vector[Index] cell_of  # By variant.
    cdef vector[Index] sources  # By bundle: the one that it comes from.

    cdef int write(self, Thinner thinner) except -1 nogil:
        cdef Index variant, bundle
        self.cell_of.resize(thinner.order.size(), NONE)
        for variant in thinner.order:
            if thinner.standings[variant].is_reached:
                bundle = thinner.variants.all[variant].first_bundle
                while bundle != NONE:
                    self.write_bundle(thinner, bundle)
                    bundle = thinner.variants.bundles[bundle].next
                self.cell_of[variant] = self.finish_as(thinner.variants.all[variant].cell)
        return 0

    cdef inline int write_bundle(self, Thinner thinner, Index number) except -1 nogil:
        cdef const VariantBundle* bundle = &thinner.variants.bundles[number]
        cdef Origin origin = origin_of(self.source, bundle.bundle)
        cdef Range children = thinner.children_at(number)
        cdef Index position
        if not thinner.is_kept[number]:
            return 0
        self.sources.push_back(bundle.bundle)
        self.children.clear()
        for position in range(children.begin, children.end):
            self.children.push_back(self.cell_of[thinner.variants.children[position]])
        if bundle.selection == NONE:
            return self.add_bundle(self.source.graph.bundles[bundle.bundle].rules, origin)
        origin.table = OWN_TABLE
        return self.add_bundle(thinner.patterns.copies_of(bundle.selection)[0], origin)


@cython.final
cdef class EdgeCutter(OutlineDraft):
    """Leaves no edge with over two children: `a [0] [1] b [2]` becomes `[a [0] [1] b] [2]`."""

    cdef vector[Index] cell_of  # By cell of the source.
    cdef vector[Token] target
    cdef vector[Index] lasts  # Two children for each rule that has been cut.
    cdef Index label

    cdef int write(self) except -1:
        cdef Index cell
        self.label = self.graph.labels.add(text_of(PIECE_LABEL))
        with nogil:
            for cell in range(self.source.root + 1):
                self.cell_of.push_back(self.write_cell(cell))
        return 0

    cdef Py_ssize_t write_cell(self, Index cell) except -1 nogil:
        """Its pieces are cells too, so they must all come first."""
        cdef Range rules, bundles = self.source.graph.cells[cell].bundles
        cdef vector[Index] cut_rules
        cdef Index bundle, position, done = 0
        self.lasts.clear()
        for bundle in range(bundles.begin, bundles.end):
            rules = self.source.graph.bundles[bundle].rules
            for position in range(rules.begin, rules.end if self.is_wide(bundle) else rules.begin):
                cut_rules.push_back(self.cut(bundle, position))
        for bundle in range(bundles.begin, bundles.end):
            rules = self.source.graph.bundles[bundle].rules
            if not self.is_wide(bundle):
                self.keep(bundle)
                continue
            for _ in range(rules.end - rules.begin):
                self.children.assign(self.lasts.data() + 2 * done, self.lasts.data() + 2 * done + 2)
                self.add_own(cut_rules[done], origin_of(self.source, bundle).extra)
                done += 1
        return self.finish_as(cell)

    cdef bint is_wide(self, Index bundle) noexcept nogil:
        return self.source.graph.bundles[bundle].arity > 2

    cdef int keep(self, Index bundle) except -1 nogil:
        cdef Index child
        self.children.clear()
        for child in range(self.source.graph.bundles[bundle].arity):
            self.children.push_back(self.cell_of[child_cell(self.source.graph, bundle, child)])
        return self.add_bundle(
            self.source.graph.bundles[bundle].rules, origin_of(self.source, bundle)
        )

    cdef int add_own(self, Index rule, Index extra) except -1 nogil:
        return self.add_bundle(Range(rule, rule + 1), Origin(OWN_TABLE, extra))

    cdef Py_ssize_t cut(self, Index bundle, Index position) except -1 nogil:
        """Writes a rule's pieces, and returns the rule that ends it."""
        cdef Index table = origin_of(self.source, bundle).table
        cdef ScoredRule rule = self.stock.at(table, position)
        cdef Range tokens = (<RuleTable>self.stock.in_reach[table]).rules[rule.rule].tokens
        cdef Token token
        self.children.clear()
        self.target.clear()
        for position in range(tokens.begin, tokens.end):
            token = (<RuleTable>self.stock.in_reach[table]).tokens[position]
            if not is_gap(token):
                self.target.push_back(self.stock.own_token(table, token))
                continue
            if self.children.size() == 2:
                self.write_piece()
            self.target.push_back(gap_token(self.children.size()))
            self.children.push_back(
                self.cell_of[child_cell(self.source.graph, bundle, child_of(token))]
            )
        self.lasts.insert(self.lasts.end(), self.children.begin(), self.children.end())
        self.stock.begin_copy(table, rule.rule)
        self.stock.own.cut_draft()
        self.put_target()
        return self.stock.finish_copy(table, rule, 0)

    cdef int write_piece(self) except -1 nogil:
        """It takes the place of all the target so far."""
        self.stock.own.begin()
        self.put_target()
        self.add_own(self.stock.finish(0, 0), NONE)
        self.children.assign(1, <Index>self.graph.finish_cell(self.label, Range(NONE, NONE)))
        self.target.assign(1, gap_token(0))
        return 0

    cdef int put_target(self) except -1 nogil:
        cdef Token token
        for token in self.target:
            self.stock.own.tokens.push_back(token)
        return 0
