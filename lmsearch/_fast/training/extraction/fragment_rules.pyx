"""Tree-to-string rules (Galley et al., 2004 and 2006), from a sample of a fragment's occurrences.

An occurrence gives a rule if its root and its gaps are frontier nodes, whose words make a phrase
pair. That covers minimal and composed rules alike. An unaligned target word goes to the highest
rule that it can.
"""

cimport cython
from libc.stdint cimport uint8_t
from libcpp.vector cimport vector

from ..core cimport Index, Word, address, prefetch


@cython.final
cdef class FragmentRules(RuleCounter):
    cdef Suffixes suffixes  # Of the productions.
    cdef const Node* nodes
    cdef const uint8_t* branches  # By production, whether it has children and not a word.
    cdef tuple owners  # Of the arrays.
    cdef vector[Run] runs
    cdef Run fragment
    cdef Index offset  # Of the anchor in the fragment.

    def __cinit__(self, Bitext bitext not None, Suffixes suffixes not None, treebank, limits):
        self.bitext, self.suffixes, self.limits = bitext, suffixes, limits_of(limits)
        self.owners = treebank.nodes, treebank.branches
        self.nodes = <const Node*>address(treebank.nodes, "uint32", 3 * suffixes.size)
        productions = len(treebank.vocabulary)
        self.branches = <const uint8_t*>address(treebank.branches, "uint8", productions)

    cdef int sample(self, const Word* pattern, size_t length) except -1 nogil:
        split_runs(pattern, length, self.runs)
        cdef Anchor anchor = find_anchor(self.suffixes, self.runs)
        cdef Visits visits = self.suffixes.visits_to(anchor.suffixes)
        cdef Index position, soon
        cdef Instance instance
        self.fragment, self.offset = Run(pattern, length), self.runs[anchor.run].words - pattern
        cdef Index depth = self.anchor_depth()
        while visits.left and self.samples < self.limits.samples:
            self.interrupts.tick()
            position = visit_next(self.suffixes, &visits, &soon)
            prefetch(self.nodes + soon)
            if self.match(position, depth, &instance):
                self.samples += 1
                if self.is_on_frontier(&instance):
                    self.count(0, &instance)
        return 0

    cdef Index anchor_depth(self) noexcept nogil:
        cdef bint is_in_left[<int>MAX_SYMBOLS]  # For each ancestor.
        cdef Index depth = 0
        cdef Index index
        for index in range(self.offset):
            if self.fragment.words[index] != GAP and self.branches[self.fragment.words[index]]:
                is_in_left[depth] = True
                depth += 1
            else:
                while not is_in_left[depth - 1]:
                    depth -= 1
                is_in_left[depth - 1] = False
        return depth

    cdef inline bint match(self, Index anchor, Index depth, Instance* instance) noexcept nogil:
        """Finds the source spans of the occurrence round an anchor. False if there is none."""
        cdef Index node = anchor
        cdef Index index
        while depth:
            node, depth = self.nodes[node].parent, depth - 1
        instance.whole.source, instance.arity = self.nodes[node].span, 0
        for index in range(self.fragment.length):
            if index == self.offset and node != anchor:
                return False
            if self.fragment.words[index] == GAP:
                instance.gaps[instance.arity].source = self.nodes[node].span
                instance.arity += 1
                node += subtree_size(&self.nodes[node])
            elif self.fragment.words[index] == self.suffixes.words[node]:
                node += 1
            else:
                return False
        return True

    cdef inline bint is_on_frontier(self, Instance* instance) noexcept nogil:
        """It also finds the target spans."""
        cdef Index gap
        for gap in range(instance.arity):
            if not pair_up(self.bitext, instance.gaps[gap].source, &instance.gaps[gap]):
                return False
        return pair_up(self.bitext, instance.whole.source, &instance.whole)
