"""Hands extracted rules to the decoder without writing them as text, where some words cannot go."""

cimport cython
from libcpp.string cimport string
from libcpp.vector cimport vector

from ..core cimport Index, Range, Text, Word, literal, size_of, spelling_of, text_of
from ..forest cimport (
    Graph,
    RuleTable,
    Token,
    WordLink,
    add_source_gap,
    add_source_word,
    child_of,
    gap_token,
    is_gap,
)
from ..scfg cimport GrammarIndex, Symbol, label_symbol, word_symbol


@cython.internal
cdef class TableWriter:
    cdef Extracted found
    cdef RuleTable table
    cdef Index features[<int>FEATURE_COUNT]  # Their numbers in the table.
    cdef vector[WordLink] links

    def __cinit__(self, Extracted found not None, RuleTable table not None):
        self.found, self.table = found, table
        for index, name in enumerate(FEATURES):
            self.features[index] = table.feature_names.add(text_of(name))

    @cython.final
    cdef int draft(self, const ExtractedRule* rule) except -1 nogil:
        """Begins a rule, and gives it all but its source side."""
        cdef Index index
        cdef Token token
        self.table.begin()
        for index in range(rule.target.begin, rule.target.end):
            token = self.found.tokens[index]
            if is_gap(token):
                self.table.tokens.push_back(token)
            else:
                self.table.put_word(spelling_of(self.found.bitext.target.vocabulary, token))
        for index in range(<Index>FEATURE_COUNT):
            if rule.values[index]:
                self.table.feature_numbers.push_back(self.features[index])
                self.table.feature_values.push_back(rule.values[index] / <double>VALUE_SCALE)
        self.links.clear()
        for index in range(rule.links.begin, rule.links.end):
            self.links.push_back(
                WordLink(self.found.links[index].source, self.found.links[index].target)
            )
        return self.table.put_alignment(self.links.data(), self.links.size())

    @cython.final
    cdef Text source_word(self, Token token) noexcept nogil:
        return spelling_of(self.found.bitext.source.vocabulary, token)


def file_rules(Extracted found not None, GrammarIndex index not None):
    """Adds hierarchical rules to an index that is not yet sealed."""
    cdef TableWriter writer = TableWriter(found, index.table)
    cdef size_t side
    with nogil:
        for side in range(found.sides.size()):
            file_side(writer, index, found.sides[side])


cdef int file_side(TableWriter writer, GrammarIndex index, SourceSide side) except -1 nogil:
    cdef vector[Index] signature
    cdef vector[Symbol] symbols
    cdef Index position, rule
    cdef Token token
    signature.push_back(<Index>index.labels.add(literal("X")))
    for position in range(side.tokens.begin, side.tokens.end):
        token = writer.found.tokens[position]
        if is_gap(token):
            symbols.push_back(label_symbol(signature[0]))
        else:
            symbols.push_back(word_symbol(index.source_words.add(writer.source_word(token))))
    for rule in range(side.rules.begin, side.rules.end):
        writer.draft(&writer.found.rules[rule])
        writer.table.finish(0)
        if rule == side.rules.begin:
            index.file_rule(signature, symbols, False, None)
        else:
            index.file_sibling()
    return 0


def write_tree_graph(SourceTree tree not None, Extracted found not None, labels, copies):
    """A cell for each node, in reverse preorder. `found` has the rules of the tree's fragments.

    `copies` describes each node's rule that copies its word, or keeps its children in order.
    """
    cdef Graph graph = Graph()
    cdef TreeGraphWriter writer = TreeGraphWriter(found, graph.table)
    cdef Index node
    writer.graph, writer.tree, writer.uses_left = graph, tree, tree.uses.size()
    with nogil:
        writer.write_rules()
    for node in reversed(range(tree.size)):
        graph.begin_cell()
        if not writer.add_bundles(node):
            graph.add_described(copies[node], writer.children_of(node))
        span = tree.nodes[node].span
        graph.finish_cell(graph.labels.add(text_of(labels[node])), span)
    return graph


@cython.final
@cython.internal
cdef class TreeGraphWriter(TableWriter):
    cdef Graph graph
    cdef SourceTree tree
    cdef vector[Range] rules_by_fragment
    cdef size_t uses_left

    cdef int write_rules(self) except -1 nogil:
        cdef SourceSide side
        cdef string source
        cdef Index position, rule
        cdef Token token
        self.rules_by_fragment.resize(self.tree.patterns.size(), Range(0, 0))
        for side in self.found.sides:
            source.clear()
            for position in range(side.tokens.begin, side.tokens.end):
                token = self.found.tokens[position]
                if is_gap(token):
                    add_source_gap(&source, child_of(token))
                else:
                    add_source_word(&source, self.source_word(token))
            for rule in range(side.rules.begin, side.rules.end):
                self.draft(&self.found.rules[rule])
                self.table.put_source(source)
                self.table.finish(0)
            self.rules_by_fragment.at(side.pattern)
            self.rules_by_fragment[side.pattern] = side.rules
        return 0

    cdef bint add_bundles(self, Index node) except -1:
        """True if one of the rules does just what the node's copy would."""
        cdef bint has_copy = False
        cdef Index fragment
        while self.uses_left and self.tree.uses[self.uses_left - 1].node == node:
            self.uses_left -= 1
            fragment = self.tree.uses[self.uses_left].fragment
            has_copy |= self.add_bundle(node, fragment)
        return has_copy

    cdef bint add_bundle(self, Index node, Index fragment) except -1:
        cdef Text pattern = self.tree.patterns.spelling(fragment)
        cdef const Word* words = <const Word*>pattern.start
        cdef size_t length = size_of(pattern) // sizeof(Word)
        cdef Range rules = self.rules_by_fragment[fragment]
        cdef vector[Index] children
        cdef size_t index
        for index in range(length):
            if words[index] == GAP:
                children.push_back(self.cell_of(node))
            node += subtree_size(&self.tree.nodes[node]) if words[index] == GAP else 1
        self.graph.add_bundle(rules, children.data(), children.size())
        return length == 3 and children.size() == 2 and self.has_two_in_order(rules)

    cdef bint has_two_in_order(self, Range rules) noexcept:
        cdef Range target
        cdef Index rule
        for rule in range(rules.begin, rules.end):
            target = self.found.rules[rule].target
            if width_of(target) == 2 and self.found.tokens[target.begin] == gap_token(0):
                return True
        return False

    cdef tuple children_of(self, Index node):
        if width_of(self.tree.nodes[node].span) == 1:
            return ()
        cdef Index right = node + 1 + subtree_size(&self.tree.nodes[node + 1])
        return self.cell_of(node + 1), self.cell_of(right)

    cdef inline Index cell_of(self, Index node) noexcept:
        return self.tree.size - 1 - node
