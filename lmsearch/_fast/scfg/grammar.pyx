"""A synchronous grammar, indexed by a trie of its source sides."""

from ..core cimport (
    NONE,
    Text,
    as_index,
    assign,
    copy_into,
    pack,
    pack_pairs,
    pack_words,
    str_of,
    text_of,
    unpack,
    unpack_pairs,
    unpack_words,
)
from ..forest cimport Rule, RuleNotes, add_source_gap, add_source_word

import numpy as np


cdef class GrammarIndex:
    """Add rules, then `seal` it. From then on it is only read, by any number of threads."""

    def __cinit__(self):
        self.table = RuleTable()
        self.unary_rules = {}
        self.branches.reset(0)
        self.group_numbers.reset(0)
        self.nodes.push_back(TrieNode(0, NONE, NONE, NONE, 0, False, False))
        self.drop_glue()

    def __len__(self):
        return self.table.rules.size()

    def __reduce__(self):
        return GrammarIndex, (), {
            "table": self.table,
            "source_words": pack_words(&self.source_words),
            "labels": pack_words(&self.labels),
            "nodes": pack(self.nodes),
            "glue_root": self.glue_root,
            "branches": pack_pairs(&self.branches),
            "groups": pack(self.groups),
            "signatures": pack_words(&self.signatures),
            "group_numbers": pack_pairs(&self.group_numbers),
            "demands": pack(self.demands),
            "group_of_rule": pack(self.group_of_rule),
            "label_ranks": pack(self.label_ranks),
            "unary_rules": self.unary_rules,
        }

    def __setstate__(self, dict state):
        self.table = state["table"]
        unpack_words(&self.source_words, state["source_words"])
        unpack_words(&self.labels, state["labels"])
        unpack(self.nodes, state["nodes"])
        self.glue_root = state["glue_root"]
        unpack_pairs(&self.branches, state["branches"])
        unpack(self.groups, state["groups"])
        unpack_words(&self.signatures, state["signatures"])
        unpack_pairs(&self.group_numbers, state["group_numbers"])
        unpack(self.demands, state["demands"])
        unpack(self.group_of_rule, state["group_of_rule"])
        unpack(self.label_ranks, state["label_ranks"])
        self.unary_rules = state["unary_rules"]

    @property
    def has_demands(self):
        """Whether any rule needs a label in the source tree."""
        return not self.demands.empty()

    def has_word(self, str word not None):
        return self.source_words.find(text_of(word)) != NONE

    def has_label(self, str label not None):
        return self.labels.find(text_of(label)) != NONE

    def final_label(self, bint glue):
        """That of a glue rule, or of another, whose source side ends with `</s>`; or None."""
        cdef Index marker = self.source_words.find(text_of(" </s>"))
        cdef TrieNode node
        for node in self.nodes:
            if node.is_glue == glue and node.groups != NONE and node.symbol == word_symbol(marker):
                return self.label_name(self.groups[node.groups].label)

    def rule_labels(self, bint glue):
        """The labels of the glue rules or of the others, in order of first appearance."""
        cdef TrieNode node
        labels = set()
        for node in self.nodes:
            while node.is_glue == glue and node.groups != NONE:
                labels.add(self.groups[node.groups].label)
                node.groups = self.groups[node.groups].next
        return [self.label_name(label) for label in sorted(labels)]

    def group_starts(self):
        """Where each group's rules start in the table, and then where the last's end."""
        cdef vector[Index] starts
        cdef RuleGroup group
        for group in self.groups:
            starts.push_back(group.rules.begin)
        starts.push_back(self.table.rules.size())
        return copy_into(np.empty(starts.size(), np.uint32), starts.data())

    def gap_labels(self):
        cdef TrieNode node
        labels = set()
        for node in self.nodes:
            if is_label(node.symbol):
                labels.add(label_of(node.symbol))
        return {self.label_name(label) for label in labels}

    def add_glue(self, str label not None, source, tuple target, features):
        """Adds a glue rule whose source side holds labels and markers."""
        cdef vector[Symbol] symbols
        cdef vector[Index] signature = [self.labels.add(text_of(label))]
        for item in source:
            if isinstance(item, str):
                symbols.push_back(label_symbol(self.labels.add(text_of(item))))
            else:
                spelling = " " + item.value
                symbols.push_back(word_symbol(self.source_words.add(text_of(spelling))))
        self.table.add(target, 0, features)
        self.file_rule(signature, symbols, True, None)

    def drop_glue(self):
        """Puts the rules from `add_glue` out of reach, under a new and empty root."""
        cdef TrieNode blank = TrieNode(0, NONE, NONE, NONE, 0, True, False)
        cdef size_t node
        for node in range(self.nodes.size()):
            if self.nodes[node].is_glue:
                self.nodes[node] = blank
        self.glue_root = self.nodes.size()
        self.nodes.push_back(blank)
        self.unary_rules = {rule: place for rule, place in self.unary_rules.items() if place}

    def drop_demands(self):
        """Lets every rule apply, whatever the source tree."""
        cdef size_t group
        for group in range(self.groups.size()):
            self.groups[group].demands = NONE
        self.demands.clear()

    def seal(self, ranked_labels):
        """Takes labels in an order where each unary rule's gap comes before its label."""
        numbers = [self.labels.add(text_of(label)) for label in ranked_labels]
        self.label_ranks.clear()
        self.label_ranks.resize(self.labels.size())
        for rank, number in enumerate(numbers):
            self.label_ranks[number] = rank
        self.sort_rules()

    def new_layer(self):
        """An empty index for more rules, which numbers labels as this one does."""
        cdef GrammarIndex layer = GrammarIndex()
        layer.labels.add_all(&self.labels)
        layer.unary_rules = self.unary_rules.copy()
        return layer

    def clone(self):
        """A copy that can take more rules."""
        cdef GrammarIndex twin = GrammarIndex()
        twin.table, twin.unary_rules = self.table.clone(), self.unary_rules.copy()
        twin.source_words.add_all(&self.source_words)
        twin.labels.add_all(&self.labels)
        twin.signatures.add_all(&self.signatures)
        twin.glue_root = self.glue_root
        assign(twin.nodes, self.nodes)
        assign(twin.branches, self.branches)
        assign(twin.groups, self.groups)
        assign(twin.group_numbers, self.group_numbers)
        assign(twin.demands, self.demands)
        assign(twin.group_of_rule, self.group_of_rule)
        return twin

    cdef Py_ssize_t file_rule(
        self, vector[Index]& signature, vector[Symbol]& source, bint is_glue, lines
    ) except -1 nogil:
        """Files the table's last rule under its source side, and returns its group.

        `signature` is its label, and then any demands. `lines` is the file that it is in, or None.
        """
        self.group_of_rule.push_back(self.group_for(signature, source, is_glue, lines))
        self.note_source(source)
        return self.group_of_rule.back()

    cdef int file_sibling(self) except -1 nogil:
        """`file_rule` for one with the signature and source side of the rule before it."""
        cdef Index rule = self.group_of_rule.size()
        cdef Index group = self.group_of_rule.back()
        self.group_of_rule.push_back(group)
        self.table.notes[rule].source = self.table.notes[rule - 1].source
        return 0

    cdef int note_source(self, vector[Symbol]& source) except -1 nogil:
        cdef Index gaps = 0
        cdef Symbol symbol
        self.side.clear()
        for symbol in source:
            if is_label(symbol):
                add_source_gap(&self.side, gaps)
                gaps += 1
            else:
                add_source_word(&self.side, self.source_words.spelling(word_of(symbol)))
        self.table.put_source(self.side)
        self.table.notes[self.table.notes.size() - 1].source = self.table.draft_notes.source
        return 0

    cdef Py_ssize_t group_for(
        self, vector[Index]& signature, vector[Symbol]& source, bint is_glue, lines
    ) except -1 nogil:
        cdef Index node = self.add_path(self.glue_root if is_glue else MAIN_ROOT, source)
        cdef const char* start = <const char*>signature.data()
        cdef Index kind = self.signatures.add(Text(start, start + signature.size() * sizeof(Index)))
        cdef Index group = self.group_numbers.setdefault(node, kind, self.groups.size())
        if group == self.groups.size():
            self.add_group(node, signature)
            if source.size() == 1 and is_label(source[0]):
                with gil:
                    self.note_unary(signature[0], label_of(source[0]), lines)
        return group

    cdef int note_unary(self, Index label, Index gap, lines) except -1:
        labels = self.label_name(label), self.label_name(gap)
        self.unary_rules.setdefault(labels, lines and (lines.path, lines.number))
        return 0

    cdef Py_ssize_t add_path(self, Index node, vector[Symbol]& source) except -1 nogil:
        cdef TrieNode child
        cdef Index parent
        cdef Symbol symbol
        for symbol in source:
            parent = node
            node = self.branches.setdefault(parent, symbol, as_index(self.nodes.size()))
            if node == self.nodes.size():
                child = TrieNode(symbol, NONE, NONE, NONE, 0, self.nodes[parent].is_glue, False)
                self.nodes[parent].continues = True
                if is_label(symbol):
                    child.gap_sibling = self.nodes[parent].gap_child
                    self.nodes[parent].gap_child = node
                    self.nodes[parent].gap_children += 1
                self.nodes.push_back(child)
        return node

    cdef int add_group(self, Index node, vector[Index]& signature) except -1 nogil:
        cdef Index demands = as_index(self.demands.size()) if signature.size() > 1 else NONE
        cdef size_t position
        for position in range(1, signature.size()):
            self.demands.push_back(signature[position])
        cdef Index sibling = self.nodes[node].groups
        self.groups.push_back(RuleGroup(signature[0], demands, sibling, Range(0, 0)))
        self.nodes[node].groups = self.groups.size() - 1
        return 0

    cdef int sort_rules(self) except -1:
        """A counting sort by group, which keeps the order of the file within each."""
        cdef vector[Rule] rules
        cdef vector[RuleNotes] notes
        cdef vector[Index] sizes
        cdef Index group, rule
        cdef Index start = 0
        sizes.resize(self.groups.size())
        for group in self.group_of_rule:
            sizes[group] += 1
        for group in range(self.groups.size()):
            self.groups[group].rules = Range(start, start)
            start += sizes[group]
        rules.resize(start)
        notes.resize(start)
        for rule in range(start):
            group = self.group_of_rule[rule]
            rules[self.groups[group].rules.end] = self.table.rules[rule]
            notes[self.groups[group].rules.end] = self.table.notes[rule]
            self.groups[group].rules.end += 1
        self.table.rules.swap(rules)
        self.table.notes.swap(notes)
        for group in range(self.groups.size()):
            for rule in range(self.groups[group].rules.begin, self.groups[group].rules.end):
                self.group_of_rule[rule] = group
        return 0

    cdef str label_name(self, Index label):
        return str_of(self.labels.spelling(label))
