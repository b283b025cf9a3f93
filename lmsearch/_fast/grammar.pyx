"""A synchronous grammar, indexed by a trie of its source sides."""

from .basics cimport NONE, as_index
from .text cimport str_of, text_of


cdef class GrammarIndex:
    """Add rules, then `seal` it. From then on it is only read, by any number of threads."""

    def __cinit__(self):
        self.table = RuleTable()
        self.unary_rules = {}
        self.branches.reset(0)
        self.group_numbers.reset(0)
        self.nodes.push_back(TrieNode(NONE, False, False))
        self.nodes.push_back(TrieNode(NONE, True, False))

    def __len__(self):
        return self.table.rules.size()

    def has_gap(self, str label not None):
        """Whether any rule has a gap with this label."""
        cdef Index number = self.labels.find(text_of(label))
        return number < self.used_in_gaps.size() and self.used_in_gaps[number] != 0

    def add_glue(self, str label not None, gap_labels, tuple target, features):
        """Adds a glue rule whose source side is all gaps."""
        cdef vector[Symbol] source
        for gap in gap_labels:
            source.push_back(label_symbol(self.labels.add(text_of(gap))))
        self.table.add(target, 0, features, None)
        self.file_rule(self.labels.add(text_of(label)), source, True, None)

    def seal(self, ranked_labels):
        """Takes labels in an order where each unary rule's gap comes before its label."""
        numbers = [self.labels.add(text_of(label)) for label in ranked_labels]
        self.label_ranks.resize(self.labels.size())
        for rank, number in enumerate(numbers):
            self.label_ranks[number] = rank
        self.sort_rules()

    cdef int file_rule(self, Index label, vector[Symbol]& source, bint is_glue, line) except -1:
        """Indexes the rule that was last added to the table."""
        cdef Index node = self.add_path(GLUE_ROOT if is_glue else MAIN_ROOT, source)
        cdef Index fresh = self.groups.size()
        cdef Index group = self.group_numbers.setdefault(node, label, fresh)
        if group == fresh:
            self.groups.push_back(Group(label, self.nodes[node].groups, Range(0, 0)))
            self.nodes[node].groups = group
            if source.size() == 1 and is_label(source[0]):
                gap = str_of(self.labels.spelling(source[0] // 2))
                self.unary_rules.setdefault((str_of(self.labels.spelling(label)), gap), line)
        self.group_of_rule.push_back(group)
        return 0

    cdef Py_ssize_t add_path(self, Index node, vector[Symbol]& source) except -1:
        cdef Index fresh, parent
        cdef Symbol symbol
        self.used_in_gaps.resize(self.labels.size())
        for symbol in source:
            parent = node
            fresh = as_index(self.nodes.size())
            node = self.branches.setdefault(parent, symbol, fresh)
            if node == fresh:
                self.nodes.push_back(TrieNode(NONE, self.nodes[parent].is_glue, False))
                self.nodes[parent].continues = True
                if is_label(symbol):
                    self.used_in_gaps[symbol // 2] = True
        return node

    cdef int sort_rules(self) except -1:
        """A counting sort by group, which keeps the order of the file within each."""
        cdef Index group, rule, size
        cdef Index start = 0
        for group in self.group_of_rule:
            self.groups[group].rules.end += 1
        for group in range(self.groups.size()):
            size = self.groups[group].rules.end
            self.groups[group].rules = Range(start, start)
            start += size
        self.grouped_rules.resize(start)
        for rule in range(start):
            group = self.group_of_rule[rule]
            self.grouped_rules[self.groups[group].rules.end] = rule
            self.groups[group].rules.end += 1
        return 0


cdef inline bint is_label(Symbol symbol) noexcept:
    return symbol % 2
