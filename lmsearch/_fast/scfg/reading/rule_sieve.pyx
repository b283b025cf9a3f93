"""Keeps only the best translations of each source side, as Moses and Joshua do."""

cimport cython
from libcpp cimport bool
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Interrupts, Range, Text, Words
from ..forest cimport RuleRanking, RuleTable, ScoredRule, is_gap


cdef struct Rival:
    Index side  # Rules at one node compete if their gaps have the same source labels.
    double score
    Index rule


def keep_best_rules(GrammarIndex index not None, RuleRanking ranking not None, size_t most):
    """Of a sealed index, which can then take no more rules. All unary rules stay."""
    cdef RuleSieve sieve = RuleSieve(index, ranking)
    cdef Index node
    with nogil:
        for node in range(index.nodes.size()):
            if sieve.count_rules(node) > most and not sieve.is_unary(node):
                sieve.mark_worst(node, most)
        sieve.drop_marked()


@cython.final
cdef class RuleSieve:
    cdef GrammarIndex index
    cdef RuleTable table
    cdef RuleRanking ranking
    cdef vector[char] is_marked  # By rule.
    cdef vector[Rival] rivals
    cdef Words sides  # Each holds the number and label of the gaps that have one, as bytes.
    cdef Interrupts interrupts

    def __cinit__(self, GrammarIndex index not None, RuleRanking ranking not None):
        self.index, self.table, self.ranking = index, index.table, ranking
        if ranking.sorted.size() != self.table.rules.size():
            raise ValueError("expected a ranking of the index's rules")
        self.is_marked.resize(self.table.rules.size())

    cdef size_t count_rules(self, Index node) noexcept nogil:
        cdef Index group = self.index.nodes[node].groups
        cdef size_t count = 0
        while group != NONE:
            count += self.index.groups[group].rules.end - self.index.groups[group].rules.begin
            group = self.index.groups[group].next
        return count

    cdef bint is_unary(self, Index node) noexcept nogil:
        cdef const TrieNode* last = &self.index.nodes[node]
        cdef Index root = self.index.glue_root if last.is_glue else MAIN_ROOT
        return is_label(last.symbol) and self.index.branches.get(root, last.symbol) == node

    cdef int mark_worst(self, Index node, size_t most) except -1 nogil:
        cdef Index group = self.index.nodes[node].groups
        cdef size_t place
        self.rivals.clear()
        while group != NONE:
            self.add_rivals(self.index.groups[group])
            group = self.index.groups[group].next
        sort(self.rivals.begin(), self.rivals.end(), &rival_comes_first)
        for place in range(most, self.rivals.size()):
            if self.rivals[place].side == self.rivals[place - most].side:
                self.is_marked[self.rivals[place].rule] = True
        return 0

    cdef int add_rivals(self, RuleGroup group) except -1 nogil:
        cdef Index side = self.side_of(group)
        cdef ScoredRule scored
        cdef Index place
        self.interrupts.tick()
        self.ranking.want(group.rules)
        self.ranking.flush()
        for place in range(group.rules.begin, group.rules.end):
            scored = self.ranking.sorted[place]
            self.rivals.push_back(Rival(side, scored.score, scored.rule))
        return 0

    cdef Py_ssize_t side_of(self, RuleGroup group) except -1 nogil:
        cdef Range tokens = self.table.rules[group.rules.begin].tokens
        cdef vector[Index] labels
        cdef Index position, gap = 0
        if group.demands == NONE:
            return NONE
        for position in range(tokens.begin, tokens.end):
            if is_gap(self.table.tokens[position]):
                gap += 1
                if self.index.demands[group.demands + gap] != NONE:
                    labels.push_back(gap)
                    labels.push_back(self.index.demands[group.demands + gap])
        if labels.empty():
            return NONE
        cdef const char* start = <const char*>labels.data()
        return self.sides.add(Text(start, start + labels.size() * sizeof(Index)))

    cdef int drop_marked(self) except -1 nogil:
        cdef vector[RuleGroup] groups
        cdef vector[Index] heirs  # By group: its new number, or if it is emptied its next's heir.
        cdef RuleGroup group
        cdef size_t node
        groups.swap(self.index.groups)
        self.index.group_of_rule.clear()
        for group in groups:
            group.next = NONE if group.next == NONE else heirs[group.next]
            group.rules = self.move_unmarked(group.rules)
            if group.rules.begin == group.rules.end:
                heirs.push_back(group.next)
            else:
                heirs.push_back(self.index.groups.size())
                self.index.groups.push_back(group)
        for node in range(self.index.nodes.size()):
            if self.index.nodes[node].groups != NONE:
                self.index.nodes[node].groups = heirs[self.index.nodes[node].groups]
        self.table.rules.resize(self.index.group_of_rule.size())
        self.table.notes.resize(self.index.group_of_rule.size())
        return 0

    cdef Range move_unmarked(self, Range rules) noexcept nogil:
        """Makes them the next group's. `group_of_rule` has had room for them all."""
        cdef Index first = self.index.group_of_rule.size()
        cdef Index rule, end = first
        for rule in range(rules.begin, rules.end):
            if not self.is_marked[rule]:
                self.table.rules[end] = self.table.rules[rule]
                self.table.notes[end] = self.table.notes[rule]
                self.index.group_of_rule.push_back(self.index.groups.size())
                end += 1
        return Range(first, end)


cdef inline bool rival_comes_first(const Rival& one, const Rival& other) noexcept nogil:
    if one.side != other.side:
        return one.side < other.side
    return one.score > other.score or (one.score == other.score and one.rule < other.rule)
