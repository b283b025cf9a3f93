"""The forest of a source tree's translations."""

cimport cython
from libcpp.string cimport string
from libcpp.vector cimport vector

from ..core cimport Index, Range, Text, Word, size_of, text_of
from ..forest cimport Graph, Token, add_source_gap, add_source_word, child_of, gap_token, is_gap


def write_tree_graph(SourceTree tree not None, list sides not None, labels, copies, features):
    """A cell for each node, in reverse preorder.

    For each of the tree's fragments, `sides` has an Extracted and its side there, or else None.
    `copies` describes each node's rule that copies its word, or keeps its children in order.
    `features` names those that such rules can have, whether or not this tree's do.
    """
    cdef Graph graph = Graph()
    cdef TreeGraphWriter writer = TreeGraphWriter(graph.table)
    cdef Index node
    writer.graph, writer.tree, writer.uses_left = graph, tree, tree.uses.size()
    for name in features:
        graph.table.feature_names.add(text_of(name))
    for side in sides:
        if side is None:
            writer.rules_by_fragment.push_back(Range(0, 0))
        else:
            writer.write_rules(side[0], side[1])
    for node in reversed(range(tree.size)):
        graph.begin_cell()
        if not writer.add_bundles(node):
            graph.add_described(copies[node], writer.children_of(node))
        graph.finish_cell(graph.labels.add(text_of(labels[node])), tree.nodes[node].span)
    return graph


@cython.final
@cython.internal
cdef class TreeGraphWriter(TableWriter):
    cdef Graph graph
    cdef SourceTree tree
    cdef vector[Range] rules_by_fragment
    cdef size_t uses_left

    cdef int write_rules(self, Extracted found, Index number) except -1:
        cdef SourceSide side = found.sides.at(number)
        cdef Index begin = self.table.rules.size()
        cdef string source
        cdef Index position, rule
        cdef Token token
        self.found = found
        for position in range(side.tokens.begin, side.tokens.end):
            token = found.tokens[position]
            if is_gap(token):
                add_source_gap(&source, child_of(token))
            else:
                add_source_word(&source, self.source_word(token))
        for rule in range(side.rules.begin, side.rules.end):
            self.draft(&found.rules[rule])
            self.table.put_source(source)
            self.table.finish(0)
        self.rules_by_fragment.push_back(Range(begin, self.table.rules.size()))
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
        cdef Range rules = self.rules_by_fragment.at(fragment)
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
            target = self.table.rules[rule].tokens
            if width_of(target) == 2 and self.table.tokens[target.begin] == gap_token(0):
                return True
        return False

    cdef tuple children_of(self, Index node):
        if width_of(self.tree.nodes[node].span) == 1:
            return ()
        cdef Index right = node + 1 + subtree_size(&self.tree.nodes[node + 1])
        return self.cell_of(node + 1), self.cell_of(right)

    cdef inline Index cell_of(self, Index node) noexcept:
        return self.tree.size - 1 - node
