"""What is to be parsed: a lattice, of which a sentence is the simplest kind, and maybe a tree."""

cimport cython

from ..core cimport text_of


@cython.final
cdef class ParseInput:
    """Add the nodes in order, and then any tree. From then on it is only read."""

    def __cinit__(self, tuple indexes not None, max_spans, bint has_own_glue, str goal not None):
        """With `has_own_glue`, only the last index's glue is used."""
        cdef GrammarIndex index
        self.indexes, self.top = indexes, indexes[-1]
        for index, max_span in zip(indexes, max_spans, strict=True):
            self.layers.push_back(Layer(
                index.nodes.data(),
                &index.branches,
                index.groups.data(),
                index.demands.data(),
                NONE if has_own_glue and index is not self.top else index.glue_root,
                max_span,
            ))
        self.table = RuleTable()
        self.max_span = max(max_spans)
        self.goal = self.top.labels.find(text_of(goal))
        self.spans.reset(0)
        self.span_labels.reset(0)

    def add_node(self, Index position, arcs, copies_of):
        """Each arc into the node is `(an earlier node, a word or marker, features)`.

        `copies_of` is None, or gives the rules that pass a word through.
        """
        cdef Index first = self.arcs.size()
        cdef GrammarIndex index
        cdef Arc arc
        for start, token, features in arcs:
            self.nodes.at(start)
            spelling = token if isinstance(token, str) else " " + token.value
            for index in self.indexes:
                self.words.push_back(index.source_words.find(text_of(spelling)))
            arc.start, arc.copies.begin = start, self.copies.size()
            if spelling is token and copies_of is not None:
                self.add_copies(token, copies_of(token))
            arc.copies.end = self.copies.size()
            arc.extra = self.table.add((), 0, features) if features else NONE
            self.arcs.push_back(arc)
        self.nodes.push_back(LatticeNode(Range(first, self.arcs.size()), position, 0, NONE))

    def add_phrase(self, Index start, tuple words not None, edges):
        """An arc into the latest node, which only these `(label, target, links)` translate."""
        cdef Index first = self.copies.size()
        self.nodes.at(start)
        self.words.resize(self.words.size() + self.layers.size(), NONE)
        for label, target, links in edges:
            self.add_copy(label, self.table.add(target, 0, {}, None, words, links), 0)
        self.arcs.push_back(Arc(start, Range(first, self.copies.size()), NONE))
        self.nodes.back().arcs.end = self.arcs.size()

    cdef int add_copies(self, str word, copies) except -1:
        for label, target, features, estimate in copies:
            rule = self.table.add(target, 0, features, None, (word,), ((0, 0),) * len(target))
            self.add_copy(label, rule, estimate)
        return 0

    cdef int add_copy(self, str label, Index rule, float estimate) except -1:
        cdef Index number = self.top.labels.find(text_of(label))
        if number == NONE:
            raise ValueError(f"the grammar was sealed without the label {label}")
        self.copies.push_back(Copy(self.arcs.size(), rule, number, estimate))
        return 0

    def add_tree(self, brackets, bint forbid_crossing, match_features, cross_features):
        """Each bracket is `(label, start, stop)`. Call `set_inner_spans` too."""
        cdef Index span
        self.has_tree = True
        self.forbid_crossing = forbid_crossing
        self.match_extra = self.table.add((), 0, match_features)
        self.cross_extra = self.table.add((), 0, cross_features)
        for label, start, stop in brackets:
            span = self.spans.setdefault(start, stop, self.spans.count)
            self.span_labels.setdefault(span, self.top.labels.find(text_of(label)), 0)

    def set_inner_spans(self, spans):
        """By position, the smallest constituent that it lies strictly inside, or None."""
        cdef size_t node
        for node in range(self.nodes.size()):
            span = spans[self.nodes[node].position]
            if span is not None:
                self.nodes[node].inner_start, self.nodes[node].inner_stop = span
