"""What is to be parsed: a lattice, of which a sentence is the simplest kind, and maybe a tree."""

cimport cython

from ..core cimport text_of


@cython.final
cdef class ParseInput:
    """Add the nodes in order, and then any tree. From then on it is only read."""

    def __cinit__(
        self, tuple indexes not None, bint has_own_glue, Index max_span, str goal not None
    ):
        """With `has_own_glue`, only the last index's glue is used."""
        cdef GrammarIndex index
        if not 1 <= len(indexes) <= MOST_LAYERS:
            raise ValueError("too many layers")
        self.indexes, self.top = indexes, indexes[-1]
        for index in indexes:
            self.layers.push_back(Layer(
                index.nodes.data(),
                &index.branches,
                index.groups.data(),
                index.demands.data(),
                NONE if has_own_glue and index is not self.top else index.glue_root,
            ))
        self.table = RuleTable()
        self.max_span = max_span
        self.goal = self.top.labels.find(text_of(goal))
        self.pass_through_label = NONE
        self.spans.reset(0)
        self.span_labels.reset(0)

    def allow_pass_through(self, str label not None, bint known_words):
        self.pass_through_label = self.top.labels.find(text_of(label))
        self.pass_known_words = known_words

    def add_node(self, Index position, arcs, pass_through_features):
        """Each arc into the node is `(an earlier node, a word or marker, features)`."""
        cdef Index first = self.arcs.size()
        cdef GrammarIndex index
        cdef Arc arc
        for start, token, features in arcs:
            self.nodes.at(start)
            spelling = token if isinstance(token, str) else " " + token.value
            arc.start, arc.pass_through, arc.extra = start, NONE, NONE
            for layer, index in enumerate(self.indexes):
                arc.words[layer] = index.source_words.find(text_of(spelling))
            if spelling is token and self.pass_through_label != NONE:
                arc.pass_through = self.table.add(
                    (token,), 0, pass_through_features, None, (token,), ((0, 0),)
                )
            if features:
                arc.extra = self.table.add((), 0, features)
            self.arcs.push_back(arc)
        self.nodes.push_back(LatticeNode(Range(first, self.arcs.size()), position, 0, NONE))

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
